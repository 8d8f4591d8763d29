// Compares the weights that the same nodes read in both models.
#include <algorithm>
#include <map>

#include "core/diff/areas.h"

namespace graphdef::diff {
namespace {

bool HasMutableTable(const Side& side) {
  return std::ranges::any_of(side.flow.vertices, [](const Vertex& vertex) {
    return vertex.node != nullptr && vertex.node->op().starts_with("Mutable");
  });
}

// Some stored tensors have no node that a root reads: the contents of a table, and the variables of
// a model that is saved without signatures. Only their keys can pair them.
std::map<std::string, Weight> WeightsWithoutUse(const Side& side) {
  std::map<std::string, Weight> weights;
  const bool has_no_roots = side.is_traced() && side.signatures.empty();
  const bool has_table = HasMutableTable(side);
  for (const RestoredTensor& tensor : side.weights.restored()) {
    const CheckpointEntry& entry = tensor.entry;
    if (entry.key == "_CHECKPOINTABLE_OBJECT_GRAPH") continue;
    const bool is_top_level =
        entry.variable != nullptr && entry.variable->scope == &side.graph.scope;
    if (is_top_level ? has_no_roots && side.VertexOf(entry.variable) == kNoVertex
                     : has_no_roots || has_table)
      weights.emplace(entry.key, side.weights.Of(tensor));
  }
  return weights;
}

}  // namespace

void AddWeightChanges(GraphPair& pair, std::vector<Change>& changes) {
  Side& before = pair[kOld];
  Side& after = pair[kNew];
  const auto compare = [&](const Weight& olds, const Weight& news) {
    if (std::optional<Change> change = CompareWeights(olds, news, pair.interrupt()))
      changes.push_back(std::move(*change));
  };
  // The order in which they are first used is that of the layers, and the file's may be random.
  std::vector<std::pair<uint32_t, uint32_t>> order;
  for (uint32_t a = 0; a < before.partner.size(); ++a) {
    const uint32_t b = before.partner[a];
    if (b == kNoVertex || !before.prints.is_weight[a] || !after.prints.is_weight[b]) continue;
    if (before.values[a] == after.values[b] && before.prints.label[a] == after.prints.label[b])
      continue;
    const std::span<const Use> uses = before.prints.UsesOf(a);
    order.emplace_back(uses.empty() ? a : uses[0].user, a);
  }
  std::ranges::sort(order);
  for (const auto& [user, a] : order) {
    compare(before.weights.Of(*before.flow.vertices[a].node, before.hasher),
            after.weights.Of(*after.flow.vertices[before.partner[a]].node, after.hasher));
  }
  std::map<std::string, Weight> olds = WeightsWithoutUse(before);
  for (const auto& [key, weight] : WeightsWithoutUse(after)) {
    if (const auto old = olds.extract(key)) {
      compare(old.mapped(), weight);
    } else {
      changes.push_back(LoneWeight(weight, /*is_added=*/true));
    }
  }
  for (const auto& [key, weight] : olds) changes.push_back(LoneWeight(weight, /*is_added=*/false));
}

}  // namespace graphdef::diff
