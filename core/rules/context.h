// What a rule may read, and where it reports.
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
  const ShapeInference& shapes() const { return inputs_.shapes; }  // only for check_shapes
  NameSuggester& suggester() const { return inputs_.suggester; }
  const Interrupt& interrupt() const { return inputs_.interrupt; }
  const NodeOrder& OrderOf(const Scope& scope) const {
    return inputs_.orders.Get(scope, inputs_.interrupt);
  }

  // The returned finding is good until the next report.
  Finding& Report(const Node& node, Span span, std::string message);
  Finding& Report(const Reference& reference, std::string message);
  Finding& Report(const Function* function, Span span, std::string message);
  Finding& Report(Span span, std::string message);

  // Parses the node, so ask only once a fault is found. Good until a few other nodes are asked for.
  const NodeSyntax& Syntax(const Node& node);
  Span SpanOf(const Node& node) { return Syntax(node).anchor(); }
  Span SpanOf(const Reference& reference) {
    return Syntax(*reference.user).Of(reference).value_span();
  }

  // A part of a function's signature: the n-th `input_arg`, say, or with no `part` the name.
  Span SignatureSpan(const Function& function, std::string_view part = "", size_t index = 0);

  // Set by the code that runs the rules.
  const Rule* rule = nullptr;
  const Instantiation* instantiation = nullptr;  // while a generic body is checked for one call
  std::vector<Finding> findings;

 private:
  Inputs inputs_;
  std::vector<std::unique_ptr<NodeSyntax>> recent_;  // the latest last
  std::map<std::pair<const Function*, std::string>, std::vector<Span>> signature_spans_;
};

}  // namespace graphdef
