// The values of variables and of frozen weights, and how far they are apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/checkpoint/folder.h"
#include "core/checkpoint/restore.h"
#include "core/diff/attrs.h"
#include "core/diff/change.h"

namespace graphdef::diff {

// Describes a weight without holding its elements.
struct Weight {
  std::string name;
  const Node* node = nullptr;  // The variable or the constant. Null for a table's contents.
  DataType dtype = DataType::kUnknown;
  Shape shape;
  std::optional<uint64_t> hash;  // Of the elements. It is absent if they are unknown.
  const Checkpoint* checkpoint = nullptr;
  std::vector<const StoredTensor*> parts;
};

Weight StoredWeight(std::string name, const Checkpoint& checkpoint,
                    std::vector<const StoredTensor*> parts);

class ModelWeights {
 public:
  // `folder` may be null.
  ModelWeights(const Graph& graph, const ModelFolder* folder, const Interrupt& interrupt);

  Weight Of(const Node& node, AttrHasher& hasher) const;  // `node` must satisfy IsWeight.
  Weight Of(const RestoredTensor& tensor) const;
  // Returns Of(node, hasher).hash, which for a constant is quicker this way.
  std::optional<uint64_t> HashOf(const Node& node, AttrHasher& hasher) const;
  const std::vector<RestoredTensor>& restored() const { return restored_; }

 private:
  const Checkpoint* checkpoint_ = nullptr;
  std::vector<RestoredTensor> restored_;
  std::unordered_map<const Node*, size_t> by_variable_;
};

// Returns nullopt if the weights are equal, or of one type with a value that is unknown.
std::optional<Change> CompareWeights(const Weight& before, const Weight& after,
                                     const Interrupt& interrupt);

// Tells of a weight that only one of the models has.
Change LoneWeight(const Weight& weight, bool is_added);

// Compares two checkpoints key by key, for when their graphs are not at hand. A value that has only
// moved to another key counts as unchanged if `keys_may_move` is set.
std::vector<Change> CompareCheckpoints(const Checkpoint& before, const Checkpoint& after,
                                       bool keys_may_move);

}  // namespace graphdef::diff
