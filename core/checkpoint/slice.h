// The rectangular parts in which a partitioned variable is saved and restored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

struct Extent {
  static constexpr int64_t kWhole = -1;  // The length of an extent that spans its dimension.

  int64_t start = 0;
  int64_t length = kWhole;
};

using Slice = std::vector<Extent>;  // It has one extent for each dimension.

struct SliceSpec {
  std::vector<int64_t> full_dims;
  Slice slice;
};

// Parses an element of a RestoreV2's `shape_and_slices`, such as "10 4 0,5:-". Returns nullopt if
// it is malformed, or if the slice does not fit in the shape.
std::optional<SliceSpec> ParseSliceSpec(std::string_view text);
std::string ToString(const SliceSpec& spec);

bool FitsIn(const Slice& slice, std::span<const int64_t> dims);

// Returns how many elements two slices have in common. Both must fit in `dims`.
uint64_t SharedElements(const Slice& a, const Slice& b, std::span<const int64_t> dims);

// Returns the key under which an index stores one slice of the variable `key`.
std::string SliceKey(std::string_view key, const Slice& slice);

inline bool IsSliceKey(std::string_view key) { return key.starts_with('\0'); }

}  // namespace graphdef
