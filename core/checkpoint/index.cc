#include "core/checkpoint/index.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <protozero/pbf_reader.hpp>

#include "core/support/input_error.h"

namespace graphdef {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr int32_t kBundleVersion = 1;  // This is the only version of the format so far.
constexpr size_t kMaxStoredRank = 254;

constexpr uint32_t VarintTag(uint32_t number) {
  return protozero::tag_and_type(number, pbf_wire_type::varint);
}
constexpr uint32_t MessageTag(uint32_t number) {
  return protozero::tag_and_type(number, pbf_wire_type::length_delimited);
}

// Returns the value of the integer field `number`, or `fallback` if the message lacks it.
int64_t IntegerField(pbf_reader message, uint32_t number, int64_t fallback = 0) {
  while (message.next(number, pbf_wire_type::varint)) fallback = message.get_int64();
  return fallback;
}

std::vector<int64_t> ParseDims(pbf_reader shape) {
  std::vector<int64_t> dims;
  while (shape.next(2, pbf_wire_type::length_delimited)) {
    dims.push_back(IntegerField(shape.get_message(), 1));
  }
  return dims;
}

Slice ParseSlice(pbf_reader proto) {
  Slice slice;
  while (proto.next(1, pbf_wire_type::length_delimited)) {
    const pbf_reader extent = proto.get_message();
    slice.push_back({IntegerField(extent, 1), IntegerField(extent, 2, Extent::kWhole)});
  }
  return slice;
}

// Parses a BundleEntryProto.
StoredTensor ParseEntry(pbf_reader entry) {
  StoredTensor tensor;
  while (entry.next()) {
    switch (entry.tag_and_type()) {
      case VarintTag(1):
        tensor.dtype = static_cast<DataType>(entry.get_enum());
        break;
      case MessageTag(2):
        tensor.dims = ParseDims(entry.get_message());
        break;
      case VarintTag(3):
        tensor.shard = entry.get_int32();
        break;
      case VarintTag(4):
        tensor.offset = entry.get_uint64();
        break;
      case VarintTag(5):
        tensor.size = entry.get_uint64();
        break;
      case protozero::tag_and_type(6, pbf_wire_type::fixed32):
        tensor.checksum = entry.get_fixed32();
        break;
      case MessageTag(7):
        tensor.slices.push_back(ParseSlice(entry.get_message()));
        break;
      default:
        entry.skip();
    }
  }
  return tensor;
}

bool IsConsistent(const StoredTensor& tensor) {
  const std::optional<int64_t> count = tensor.shape().element_count();
  if (!count || tensor.dims.size() > kMaxStoredRank || tensor.offset > INT64_MAX ||
      tensor.size > INT64_MAX) {
    return false;
  }
  if (!tensor.slices.empty()) {
    return std::ranges::all_of(tensor.slices,
                               [&](const Slice& slice) { return FitsIn(slice, tensor.dims); });
  }
  const auto size = static_cast<int64_t>(tensor.size);
  const int element_size = ElementSize(tensor.dtype);
  // A string or a variant takes at least one byte, for its length.
  if (element_size == 0) return size >= *count;
  return size % element_size == 0 && size / element_size == *count;
}

StoredTensor ReadEntry(std::string_view bytes) {
  try {
    StoredTensor tensor = ParseEntry(pbf_reader(bytes.data(), bytes.size()));
    if (IsConsistent(tensor)) return tensor;
  } catch (const protozero::exception&) {
  }
  return {.malformed = true};
}

// Reads a BundleHeaderProto.
void ReadHeader(std::string_view bytes, CheckpointIndex& index) {
  try {
    pbf_reader header(bytes.data(), bytes.size());
    index.shard_count = static_cast<int32_t>(IntegerField(header, 1));
    index.big_endian = IntegerField(header, 2) == 1;
    if (header.next(3, pbf_wire_type::length_delimited) &&
        IntegerField(header.get_message(), 2) > kBundleVersion) {
      throw InputError("is in a newer format than TensorFlow can read");
    }
  } catch (const protozero::exception&) {
    throw InputError("is damaged: its header cannot be parsed");
  }
}

}  // namespace

const StoredTensor* CheckpointIndex::Find(std::string_view key) const {
  const auto found = tensors.find(key);
  return found != tensors.end() && !found->second.malformed ? &found->second : nullptr;
}

bool CheckpointIndex::IsDamagedAt(std::string_view key) const {
  if (const auto found = tensors.find(key); found != tensors.end()) return found->second.malformed;
  const auto range = std::ranges::lower_bound(damaged, key, std::less<>(), &KeyRange::last);
  return range != damaged.end() && range->after < key;
}

std::vector<StoredPart> CheckpointIndex::PartsOf(std::string_view key) const {
  const StoredTensor* whole = Find(key);
  if (whole == nullptr) return {};
  if (whole->has_bytes()) return {{.tensor = whole}};
  std::vector<StoredPart> parts;
  for (const Slice& slice : whole->slices) {
    const StoredTensor* part = Find(SliceKey(key, slice));
    if (part != nullptr && part->has_bytes())
      parts.push_back({ToString(SliceSpec{whole->dims, slice}), part});
  }
  return parts;
}

CheckpointIndex ParseIndex(std::string_view bytes) {
  CheckpointIndex index;
  bool has_header = false;
  index.damaged = ReadTable(bytes, [&](std::string_view key, std::string_view value) {
    if (key.empty()) {
      ReadHeader(value, index);
      has_header = true;
    } else {
      index.tensors.emplace_hint(index.tensors.end(), key, ReadEntry(value));
    }
  });
  if (!has_header) {
    throw InputError(index.damaged.empty() ? "is not a checkpoint index: it has no header"
                                           : "is damaged: its first block fails its checksum");
  }
  std::ranges::sort(index.damaged, {}, &KeyRange::last);
  return index;
}

std::string ShardSuffix(int32_t shard, int32_t shard_count) {
  return fmt::format(".data-{:05}-of-{:05}", shard, shard_count);
}

}  // namespace graphdef
