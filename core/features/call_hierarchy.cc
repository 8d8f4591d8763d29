#include "core/features/call_hierarchy.h"

#include <unordered_map>
#include <utility>

#include "core/graph/field_role.h"
#include "core/graph/node_syntax.h"

namespace graphdef {
namespace {

// Returns the library function that `field` names, or null if `field` is not a function reference.
const Function* FunctionNamedBy(Field field, const Graph& graph, const Node* node) {
  const FieldRole role = RoleOf(field.info());
  if (role == FieldRole::kOp) return node != nullptr ? node->type->callee : nullptr;
  if (role != FieldRole::kFunctionReference && role != FieldRole::kFunctionLabel) return nullptr;
  return graph.FindFunction(field.String());
}

class CallCollector {
 public:
  // Collects the calls to `callee`, or all calls if `callee` is null.
  CallCollector(const Scope* callee, size_t limit) : callee_(callee), left_(limit) {}

  void Search(const Scope& caller) {
    for (const Node* node : caller.nodes) {
      if (left_ == 0) return;
      if (!node->type->refers_to_functions()) continue;
      // Search the node's syntax tree, which also shows functions passed as attrs of other
      // functions.
      const NodeSyntax syntax(*node);
      for (uint32_t index = 1; index < syntax.tree().records.size() && left_ > 0; ++index) {
        const Field field(&syntax.tree(), index);
        const Function* function = FunctionNamedBy(field, *caller.graph, node);
        if (function == nullptr || (callee_ != nullptr && callee_ != &function->scope)) continue;
        Add(callee_ != nullptr ? caller : function->scope, field.value_span());
      }
    }
  }

  std::vector<CallSites> Take() { return std::move(sites_); }

 private:
  void Add(const Scope& other, Span span) {
    const auto [entry, is_new] = indices_.try_emplace(&other, sites_.size());
    if (is_new) sites_.push_back({&other});
    sites_[entry->second].spans.push_back(span);
    --left_;
  }

  const Scope* callee_;
  size_t left_;
  std::vector<CallSites> sites_;
  std::unordered_map<const Scope*, size_t> indices_;
};

}  // namespace

const Scope* CallableAt(const Analysis& analysis, Offset offset) {
  const Model& model = analysis.model();
  const Block& block = analysis.document().BlockAt(offset);
  const Scope* around = ScopeForNames(model, *block.after);
  if (around == nullptr) return nullptr;
  const Tree tree = analysis.document().Parse(block);
  const Function* named =
      FunctionNamedBy(tree.FieldAt(offset), *around->graph, model.NodeOf(block));
  return named != nullptr ? &named->scope : around;
}

std::vector<CallSites> IncomingCalls(const Scope& callee, size_t limit) {
  if (callee.function == nullptr) return {};
  CallCollector collector(&callee, limit);
  collector.Search(callee.graph->scope);
  for (const Function* function : callee.graph->functions) collector.Search(function->scope);
  return collector.Take();
}

std::vector<CallSites> OutgoingCalls(const Scope& caller, size_t limit) {
  CallCollector collector(nullptr, limit);
  collector.Search(caller);
  return collector.Take();
}

}  // namespace graphdef
