#include "core/refactor/fix_ref_ops.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/graph/edges.h"
#include "core/graph/ref_ops.h"
#include "core/refactor/prune.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

bool NeedsRef(const Reference& edge) {
  const Node& node = *edge.user;
  return edge.is_data() && IsRef(node.type->inputs.TypeAt(&edge - node.references));
}

void ReplaceRefOp(const Node& node, EditSet& edits) {
  const NodeSyntax syntax(node);
  edits.SetString(syntax.op(), NonRefEquivalent(node.op()));
  edits.RemoveAttr(syntax, "use_locking");
  edits.RemoveAttr(syntax, "validate_shape");
  if (node.op() == "Assign") edits.Remove(syntax.Of(node.inputs().front()));
}

}  // namespace

bool IsRefOpWithoutVariable(const Node& node) {
  if (NonRefEquivalent(node.op()).empty()) return false;
  return std::ranges::any_of(node.inputs(), [](const Reference& edge) {
    if (!NeedsRef(edge)) return false;
    const DataType fed = Resolve(edge).TypeAt();
    return fed != DataType::kUnknown && !IsRef(fed);
  });
}

Refactoring FixRefOps(const Analysis& analysis, const Graph& graph) {
  RequireSoundSyntax(analysis.document());
  EditSet edits(analysis.document());
  std::vector<const Node*> waiting;
  std::ranges::copy_if(graph.scope.nodes, std::back_inserter(waiting),
                       [](const Node* node) { return IsRefOpWithoutVariable(*node); });
  if (waiting.empty()) {
    return {{}, {"nothing to fix: no ref op receives a value where it needs a ref"}};
  }

  NodeSubset replaced(graph.scope);
  std::map<std::string_view, int> counts;
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (replaced.Has(node)) continue;
    replaced.Add(node);
    ReplaceRefOp(node, edits);
    ++counts[node.op()];
    // The node's outputs are no longer refs, so consumers that need a ref must be replaced too.
    for (const Reference* use : UsesOf(*node.symbol)) {
      if (NeedsRef(*use) && !NonRefEquivalent(use->user->op()).empty()) {
        waiting.push_back(use->user);
      }
    }
  }

  std::vector<std::string> changes;
  changes.reserve(counts.size());
  for (const auto& [op, count] : counts) {
    changes.push_back(fmt::format("{} {} to {}", count, op, NonRefEquivalent(op)));
  }
  return Checked(analysis, edits,
                 {"changed " + Joined(changes),
                  "results may change: these ops no longer update any variable"});
}

}  // namespace graphdef::refactor
