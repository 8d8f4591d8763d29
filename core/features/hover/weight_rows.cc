#include "core/features/hover/weight_rows.h"

#include <fmt/core.h>

#include <utility>

#include "core/checkpoint/restore.h"
#include "core/checkpoint/tensor_data.h"
#include "core/graph/constant_statistics.h"
#include "core/graph/fetches.h"
#include "core/inspect/tensor_text.h"

namespace graphdef {
namespace {

// A hover must not keep the editor waiting, so statistics cover at most this many elements.
constexpr int64_t kMaxHoverElements = 1 << 24;
constexpr int64_t kShownElements = 32;
constexpr size_t kShownStringBytes = 256;

void AddStatistics(const std::optional<TensorStatistics>& statistics, Card& card) {
  if (!statistics) return;
  card.Add("Statistics", ToString(*statistics),
           statistics->count() < kMaxHoverElements
               ? ""
               : fmt::format("(of the first {} elements)", kMaxHoverElements));
}

const Checkpoint* ReadableCheckpoint(const Analysis& analysis) {
  const ModelFolder* folder = analysis.options().folder.get();
  if (folder == nullptr || !folder->checkpoint) return nullptr;
  return folder->checkpoint->index_file.is_readable() ? &*folder->checkpoint : nullptr;
}

void AddParts(const Checkpoint& checkpoint, const StoredTensor& whole,
              const std::vector<const StoredTensor*>& parts, Card& card) {
  card.Add("Stored", fmt::format("{} {}", ShortDataTypeName(whole.dtype), ToString(whole.shape())),
           whole.slices.empty() ? "" : fmt::format("(in {} slices)", whole.slices.size()));
  if (parts.empty()) return;
  const StoredTensor& first = *parts.front();
  if (auto elements = ElementsOf(checkpoint, first, kShownElements, kShownStringBytes)) {
    card.Add("Value", ElementsText(first.dtype, first.shape(), std::move(*elements)),
             parts.size() > 1 ? "(the first slice)" : "");
  }
  if (whole.element_count() > 1) {
    AddStatistics(StatisticsOf(checkpoint, parts, kMaxHoverElements), card);
  }
}

}  // namespace

void AddWeightRows(const Analysis& analysis, const Node& node, Card& card) {
  if (const Tensor* tensor = node.type->TensorAttr("value")) {
    const bool has_many_values = tensor->content_size > 0 || tensor->value_count > 1;
    if (has_many_values && tensor->shape.element_count() > kShownElements) {
      AddStatistics(StatisticsOfConstant(node, kMaxHoverElements), card);
    }
  }
  const Checkpoint* checkpoint = ReadableCheckpoint(analysis);
  if (checkpoint == nullptr || !IsVariableOp(node.op())) return;
  const Graph* const graphs[] = {node.scope->graph};
  for (const RestoredTensor& tensor : RestoredTensors(graphs, checkpoint->index)) {
    if (tensor.entry.variable != &node) continue;
    card.Add("Checkpoint key", tensor.entry.key, tensor.stored == nullptr ? "(not stored)" : "");
    if (tensor.stored != nullptr) AddParts(*checkpoint, *tensor.stored, tensor.parts, card);
    return;
  }
}

void AddStoredRows(const Analysis& analysis, std::string_view key, Card& card) {
  const Checkpoint* checkpoint = ReadableCheckpoint(analysis);
  const StoredTensor* whole = checkpoint != nullptr ? checkpoint->index.Find(key) : nullptr;
  if (whole == nullptr) return;
  std::vector<const StoredTensor*> parts;
  for (const StoredPart& part : checkpoint->index.PartsOf(key)) parts.push_back(part.tensor);
  AddParts(*checkpoint, *whole, parts, card);
}

}  // namespace graphdef
