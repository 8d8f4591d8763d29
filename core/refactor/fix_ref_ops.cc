#include "core/refactor/fix_ref_ops.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/graph/edges.h"
#include "core/refactor/prune.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Empty if there is none.
std::string_view PlainTwin(std::string_view op) {
  static const std::map<std::string_view, std::string_view> kTwins = {
      {"Assign", "Identity"}, {"AssignAdd", "Add"},
      {"AssignSub", "Sub"},   {"RefEnter", "Enter"},
      {"RefExit", "Exit"},    {"RefIdentity", "Identity"},
      {"RefMerge", "Merge"},  {"RefNextIteration", "NextIteration"},
      {"RefSwitch", "Switch"}};
  const auto twin = kTwins.find(op);
  return twin != kTwins.end() ? twin->second : "";
}

bool NeedsRef(const Reference& edge) {
  const Node& node = *edge.user;
  return edge.is_data() && IsRef(node.type->inputs.TypeAt(&edge - node.references));
}

void Mend(const Node& node, EditSet& edits) {
  const NodeSyntax syntax(node);
  edits.SetString(syntax.op(), PlainTwin(node.op()));
  edits.RemoveAttr(syntax, "use_locking");
  edits.RemoveAttr(syntax, "validate_shape");
  if (node.op() == "Assign") edits.Remove(syntax.Of(node.inputs().front()));
}

}  // namespace

bool IsRefOpWithoutVariable(const Node& node) {
  if (PlainTwin(node.op()).empty()) return false;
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
  if (waiting.empty()) return {{}, {"no ref op is fed a plain value"}};

  NodeSubset mended(graph.scope);
  std::map<std::string_view, int> counts;
  while (!waiting.empty()) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (mended.Has(node)) continue;
    mended.Add(node);
    Mend(node, edits);
    ++counts[node.op()];
    // Its outputs are refs no more.
    for (const Reference* use : UsesOf(*node.symbol)) {
      if (NeedsRef(*use) && !PlainTwin(use->user->op()).empty()) waiting.push_back(use->user);
    }
  }

  std::vector<std::string> changes;
  changes.reserve(counts.size());
  for (const auto& [op, count] : counts) {
    changes.push_back(fmt::format("{} {} to {}", count, op, PlainTwin(op)));
  }
  return Checked(analysis, edits,
                 {"changed " + Joined(changes),
                  "results may change: these ops no longer update any variable"});
}

}  // namespace graphdef::refactor
