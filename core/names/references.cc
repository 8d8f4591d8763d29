#include "core/names/references.h"

#include <algorithm>

#include "core/graph/edges.h"
#include "core/names/reachable_functions.h"

namespace graphdef {
namespace {

void AddUsers(const Symbol& symbol, std::vector<const Block*>& blocks) {
  for (const Reference* use : UsesOf(symbol)) blocks.push_back(use->user->block);
}

void AddNodesNaming(const ScopedName& name, std::vector<const Block*>& blocks) {
  if (name.kind == NameKind::kNode) {
    const Symbol* symbol = name.scope->FindSymbol(name.text);
    if (symbol == nullptr) return;
    if (symbol->node != nullptr) blocks.push_back(symbol->node->block);
    if (const auto duplicates = name.scope->duplicates.find(symbol);
        duplicates != name.scope->duplicates.end()) {
      for (const Node* duplicate : duplicates->second) blocks.push_back(duplicate->block);
    }
    AddUsers(*symbol, blocks);
    return;
  }
  for (const Scope* scope : ScopesOf(*name.scope->graph)) {
    if (name.kind == NameKind::kFunction) {
      std::ranges::copy(CallingBlocks(*scope), std::back_inserter(blocks));
    } else if (name.kind == NameKind::kResult && scope->function != nullptr) {
      for (const Node* node : scope->nodes) {
        if (node->type->callee == name.scope->function) AddUsers(*node->symbol, blocks);
      }
    }
  }
}

}  // namespace

std::vector<const Block*> BlocksThatMayName(const ScopedName& name) {
  std::vector<const Block*> blocks =
      OtherBlocksOf(*name.scope->graph, name.kind == NameKind::kNode ? name.scope : nullptr);
  AddNodesNaming(name, blocks);
  std::ranges::sort(blocks, {}, &Block::index);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  return blocks;
}

std::vector<Occurrence> FindOccurrences(const ScopedName& name) {
  std::vector<Occurrence> occurrences;
  for (const Block* block : BlocksThatMayName(name)) {
    ForEachSite(*name.scope->model, *block, [&](const NameSite& site) {
      if (!name.Matches(site)) return;
      if (!occurrences.empty() && occurrences.back().span == site.span()) return;
      occurrences.push_back({site.span(), site.role == NameSite::kDefinition});
    });
  }
  std::ranges::sort(occurrences, {}, [](const Occurrence& each) { return each.span.begin; });
  return occurrences;
}

}  // namespace graphdef
