#include "core/inspect/checkpoint_rows.h"

#include <unordered_set>
#include <utility>

namespace graphdef {

std::vector<CheckpointRow> CheckpointRows(std::vector<CheckpointEntry> entries,
                                          const CheckpointIndex& index) {
  std::vector<CheckpointRow> rows;
  std::unordered_set<const StoredTensor*> listed;
  for (CheckpointEntry& entry : entries) {
    const std::optional<SliceSpec> spec = ParseSliceSpec(entry.slice);
    const StoredTensor* stored = spec ? index.Find(SliceKey(entry.key, spec->slice)) : nullptr;
    if (stored == nullptr) stored = index.Find(entry.key);
    listed.insert(stored);
    rows.push_back({std::move(entry), /*is_in_graph=*/true, stored});
  }
  for (const auto& [key, whole] : index.tensors) {
    if (IsSliceKey(key)) continue;
    for (StoredPart& part : index.PartsOf(key)) {
      if (!listed.insert(part.tensor).second) continue;
      rows.push_back({.entry = {.key = key,
                                .slice = std::move(part.slice),
                                .dtype = part.tensor->dtype,
                                .shape = part.tensor->shape()},
                      .stored = part.tensor});
    }
  }
  return rows;
}

}  // namespace graphdef
