// RuleContext gives a lint rule access to the model and collects the rule's findings.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/node_syntax.h"
#include "core/graph/order.h"
#include "core/rules/options.h"
#include "core/rules/rule.h"

namespace graphdef {

class Instantiation;
class NameSuggester;
class ShapeInference;
struct Checkpoint;
struct RestoredTensor;
struct SavedObject;

class RuleContext {
 public:
  struct Inputs {
    const Model& model;
    const Options& options;
    Dialect dialect;
    OrderCache& orders;
    const ShapeInference& shapes;
    NameSuggester& suggester;
    const Interrupt& interrupt;
  };

  explicit RuleContext(const Inputs& inputs) : inputs_(inputs) {}

  const Model& model() const { return inputs_.model; }
  const Document& document() const { return inputs_.model.document(); }
  const Options& options() const { return inputs_.options; }
  bool is_opencv() const { return inputs_.dialect == Dialect::kOpenCv; }
  // Use only in a check_shapes hook: shape inference runs after the other hooks.
  const ShapeInference& shapes() const { return inputs_.shapes; }
  NameSuggester& suggester() const { return inputs_.suggester; }
  const Interrupt& interrupt() const { return inputs_.interrupt; }
  const NodeOrder& OrderOf(const Scope& scope) const {
    return inputs_.orders.Get(scope, inputs_.interrupt);
  }

  // Each overload adds a finding. The returned reference is valid until the next call to Report.
  Finding& Report(const Node& node, Span span, std::string message);
  Finding& Report(const Reference& reference, std::string message);
  Finding& Report(const Function* function, Span span, std::string message);
  Finding& Report(Span span, std::string message);

  // Returns the node's syntax tree. This parses the node again, so call it only when there is
  // something to report. Only the last few trees are cached, so do not keep the reference.
  const NodeSyntax& Syntax(const Node& node);
  Span SpanOf(const Node& node) { return Syntax(node).anchor(); }
  Span SpanOf(const Reference& reference) {
    const std::optional<Span> early = SpanOfEarlyInput(reference);
    return early ? *early : Syntax(*reference.user).Of(reference).value_span();
  }

  // Returns the span of the signature's `index`-th field called `part` (such as "input_arg"), or
  // the span of the function's name if `part` is empty.
  Span SignatureSpan(const Function& function, std::string_view part = "", size_t index = 0);

  // Returns the checkpoint beside the graph, or null if only the graph is judged.
  const Checkpoint* checkpoint() const;
  // Returns what the chosen graphs restore from checkpoint(). Use only in a check_shapes hook.
  const std::vector<RestoredTensor>& restored();

  // Returns ReadObjectGraph's result. It is valid until the next call.
  const std::vector<SavedObject>& ObjectsOf(const Container& object_graph);

  // Set by the code that runs the rules.
  const Rule* rule = nullptr;
  // Non-null while the body of a generic function is checked with the attr values of one call.
  const Instantiation* instantiation = nullptr;
  std::vector<Finding> findings;
  // By NodeType::id, whether the check_attrs hooks have run and found nothing.
  std::vector<bool> has_clean_attrs;
  // Cache for InferAttr(): the dtype that a node's missing attr must have, or kUnknown.
  std::map<std::pair<const Node*, std::string_view>, DataType> inferred_types;

 private:
  Inputs inputs_;
  // Cache for Syntax(), with the most recently used tree last.
  std::vector<std::unique_ptr<NodeSyntax>> recent_;
  std::map<std::pair<const Function*, std::string>, std::vector<Span>> signature_spans_;
  std::shared_ptr<const std::vector<RestoredTensor>> restored_;
  const Container* object_graph_ = nullptr;
  std::shared_ptr<const std::vector<SavedObject>> objects_;
};

}  // namespace graphdef
