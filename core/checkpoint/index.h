// A checkpoint's `.index` file, which says what tensors its shards hold, and where.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/checkpoint/slice.h"
#include "core/checkpoint/table.h"
#include "core/schema/attr_value.h"

namespace graphdef {

struct StoredTensor {
  DataType dtype = DataType::kUnknown;
  std::vector<int64_t> dims;
  // A partitioned variable has no bytes of its own. Each of its slices is stored under a SliceKey.
  std::vector<Slice> slices;
  int32_t shard = 0;
  uint64_t offset = 0;
  uint64_t size = 0;      // In bytes. Adding `offset` to it cannot overflow.
  uint32_t checksum = 0;  // A masked CRC-32C.
  // True if the entry cannot be parsed or contradicts itself. The other fields are then unset.
  bool malformed = false;

  Shape shape() const { return {.unknown_rank = false, .dims = dims}; }
  int64_t element_count() const { return shape().element_count().value_or(0); }
  bool has_bytes() const { return !malformed && slices.empty(); }
};

struct StoredPart {
  std::string slice;  // It is spelt as in `shape_and_slices`, and is empty for a whole variable.
  const StoredTensor* tensor = nullptr;
};

struct CheckpointIndex {
  int32_t shard_count = 0;
  bool big_endian = false;
  std::map<std::string, StoredTensor, std::less<>> tensors;
  // TensorFlow reads a block of the index only when it needs a key in it, so it can load a
  // checkpoint in which some blocks are damaged.
  std::vector<KeyRange> damaged;

  const StoredTensor* Find(std::string_view key) const;  // Null if absent or malformed.
  bool IsDamagedAt(std::string_view key) const;
  // Returns the stored slices of a partitioned variable, and the one tensor of any other.
  std::vector<StoredPart> PartsOf(std::string_view key) const;
};

// Throws InputError if TensorFlow could not open the index. The message follows the file's name, as
// in "is empty".
CheckpointIndex ParseIndex(std::string_view bytes);

// Returns what follows a checkpoint's prefix in the name of a shard: ".data-00000-of-00002".
std::string ShardSuffix(int32_t shard, int32_t shard_count);

}  // namespace graphdef
