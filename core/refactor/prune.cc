#include "core/refactor/prune.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/graph/edges.h"
#include "core/graph/returns.h"
#include "core/names/reachable_functions.h"

namespace graphdef::refactor {

std::vector<const Node*> NodeSubset::AddWithProducers(
    std::vector<const Node*> roots, const std::function<bool(const Reference&)>& follows) {
  std::vector<const Node*> added;
  while (!roots.empty()) {
    const Node& node = *roots.back();
    roots.pop_back();
    if (Has(node)) continue;
    Add(node);
    added.push_back(&node);
    for (const Reference& input : node.inputs()) {
      if (input.target() != nullptr && (!follows || follows(input))) {
        roots.push_back(input.target());
      }
    }
  }
  return added;
}

void RemoveStaleColocations(const Scope& scope, const NodeSubset& kept, EditSet& edits) {
  const auto is_stale = [&](const Reference& colocation) {
    return colocation.target() != nullptr && !kept.Has(*colocation.target());
  };
  for (const Node* node : scope.nodes) {
    if (!kept.Has(*node) || std::ranges::none_of(node->colocations(), is_stale)) continue;
    const NodeSyntax syntax(*node);
    if (std::ranges::all_of(node->colocations(), is_stale)) {
      edits.RemoveAttr(syntax, "_class");
      continue;
    }
    for (const Reference& colocation : node->colocations()) {
      if (is_stale(colocation)) edits.Remove(syntax.Of(colocation));
    }
  }
}

size_t RemoveOtherNodes(const Scope& scope, const NodeSubset& kept, EditSet& edits) {
  size_t removed = 0;
  for (const Node* node : scope.nodes) {
    if (kept.Has(*node)) continue;
    edits.Remove(*node->block);
    ++removed;
  }
  RemoveStaleColocations(scope, kept, edits);
  return removed;
}

bool MayHaveEffects(const NodeType& type) {
  return type.op == nullptr || type.op->is_stateful || type.refers_to_functions() ||
         std::ranges::any_of(type.op->inputs, &ArgDef::is_ref);
}

bool IsRemovableCopyHint(const Node& node) {
  return node.op() == "DisableCopyOnRead" && node.input_count == 1 &&
         node.inputs().front().symbol->argument >= 0 &&
         std::ranges::all_of(UsesOf(*node.symbol), &Reference::is_control);
}

void RemoveStaleControlReturns(const Function& function, const NodeSubset& kept, EditSet& edits) {
  std::set<std::string> control_outputs;
  for (const Return& entry : ReturnsOf(function)) {
    const Node* node = entry.is_control ? function.scope.FindNode(entry.value) : nullptr;
    if (node == nullptr || kept.Has(*node)) continue;
    edits.Remove(*entry.block);
    if (!entry.superseded) control_outputs.insert(entry.key);
  }
  if (control_outputs.empty() || function.signature_block == nullptr) return;
  const Tree signature = edits.document().Parse(*function.signature_block);
  for (const Field output : signature.field().children("control_output")) {
    if (control_outputs.contains(output.String())) edits.Remove(output);
  }
}

NamedNodes NodesNamedOutside(const Graph& graph) {
  NamedNodes named;
  for (const Block* block : OtherBlocksOf(graph)) {
    if (block->owner().role() == MessageRole::kDebugInfo) continue;
    ForEachSite(*graph.scope.model, *block, [&](const NameSite& site) {
      if (site.kind != NameKind::kNode || site.role != NameSite::kUse) return;
      if (const Node* node = site.scope->FindNode(site.name)) named.emplace(node, block);
    });
  }
  return named;
}

std::vector<const Block*> GraphLevelBlocks(const Graph& graph) {
  std::vector<const Block*> blocks = OtherBlocksOf(graph, &graph.scope);
  std::erase_if(blocks, [](const Block* block) { return block->field()->name == "gradient"; });
  return blocks;
}

size_t RemoveUnreachedFunctions(const Graph& graph, std::vector<const Block*> roots, EditSet& edits,
                                const std::vector<std::string_view>& kept) {
  const std::vector<const Function*> reached = ReachableFunctions(graph, std::move(roots), kept);
  if (reached.size() == graph.functions.size()) return 0;
  std::unordered_set<const Function*> gone(graph.functions.begin(), graph.functions.end());
  for (const Function* function : reached) gone.erase(function);
  for (const Function* function : gone) edits.Remove(*function->scope.container);

  for (const Block* block : OtherBlocksOf(graph, &graph.scope)) {
    ForEachSite(*graph.scope.model, *block, [&](const NameSite& site) {
      if (site.kind != NameKind::kFunction || site.role != NameSite::kLabel) return;
      if (!gone.contains(graph.FindFunction(site.name))) return;
      // A function alias is one entry inside the `meta_info_def` block. Any other entry that is
      // keyed by a function name is a whole block.
      if (block->field()->name == "meta_info_def") return edits.Remove(site.field.parent());
      edits.Remove(*block);
    });
  }
  return gone.size();
}

std::vector<const Block*> KeptCallers(const Scope& scope, const NodeSubset& kept) {
  std::vector<const Block*> blocks = CallingBlocks(scope);
  std::erase_if(blocks,
                [&](const Block* block) { return !kept.Has(*scope.model->NodeOf(*block)); });
  return blocks;
}

}  // namespace graphdef::refactor
