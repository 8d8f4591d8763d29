#include "core/checkpoint/tensor_data.h"

#include <algorithm>
#include <utility>

#include "core/checkpoint/crc32c.h"

namespace graphdef {
namespace {

// A piece fits in the processor's cache, and is a whole number of elements of any type.
constexpr uint64_t kShardPieceSize = 256 << 10;

// Thrown if a tensor's bytes cannot be read, or end before its elements do.
struct EndOfTensor {};

class TensorReader {
 public:
  TensorReader(const Checkpoint& checkpoint, const StoredTensor& tensor,
               std::function<void(uint64_t)> on_read = {})
      : checkpoint_(checkpoint), tensor_(tensor), on_read_(std::move(on_read)) {}

  // Passes the next `count` bytes to `use`, in pieces.
  template <typename Use>
  void Read(uint64_t count, const Use& use) {
    while (count > 0) {
      if (unread_.empty()) Refill();
      const std::string_view piece = unread_.substr(0, count);
      use(piece);
      unread_.remove_prefix(piece.size());
      count -= piece.size();
    }
  }

  // Returns the first `limit` of the next `count` bytes.
  std::string ReadString(uint64_t count, size_t limit = SIZE_MAX) {
    std::string bytes;
    Read(count, [&](std::string_view piece) { bytes += piece.substr(0, limit - bytes.size()); });
    return bytes;
  }

  uint64_t ReadVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      char byte = 0;
      Read(1, [&](std::string_view piece) { byte = piece[0]; });
      value |= uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) == 0) return value;
    }
    throw EndOfTensor();
  }

 private:
  void Refill() {
    buffer_.resize(std::min(tensor_.size - position_, kShardPieceSize));
    if (buffer_.empty() || !checkpoint_.read(tensor_.shard, tensor_.offset + position_, buffer_)) {
      throw EndOfTensor();
    }
    position_ += buffer_.size();
    unread_ = buffer_;
    if (on_read_) on_read_(buffer_.size());
  }

  const Checkpoint& checkpoint_;
  const StoredTensor& tensor_;
  std::function<void(uint64_t)> on_read_;
  uint64_t position_ = 0;
  std::string buffer_;
  std::string_view unread_;
};

class DataChecker {
 public:
  DataChecker(const Checkpoint& checkpoint, const StoredTensor& tensor,
              const std::function<void(uint64_t)>& on_read)
      : reader_(checkpoint, tensor, on_read),
        tensor_(tensor),
        big_endian_(checkpoint.index.big_endian) {}

  DataCheck Run() {
    if (tensor_.size > 0 && tensor_.dtype == DataType::kString) {
      AddStrings();
    } else if (tensor_.dtype == DataType::kVariant) {
      AddVariants();
    } else {
      AddBytes(tensor_.size);
    }
    result_.matches_checksum = MaskCrc(crc_) == tensor_.checksum;
    return result_;
  }

 private:
  void AddBytes(uint64_t count) {
    reader_.Read(count, [&](std::string_view piece) {
      crc_ = Crc32c(piece, crc_);
      if (!big_endian_) result_.nan_count += CountNans(tensor_.dtype, piece);
    });
  }

  // A length is stored as a varint, but checksummed as an integer of `size` bytes.
  void AddLength(uint64_t length, size_t size) {
    char bytes[sizeof length];
    for (size_t i = 0; i < size; ++i) {
      bytes[big_endian_ ? size - 1 - i : i] = static_cast<char>(length >> 8 * i);
    }
    crc_ = Crc32c({bytes, size}, crc_);
  }

  // A string tensor is all the lengths, their checksum, and then all the strings.
  void AddStrings() {
    uint64_t total = 0;
    for (int64_t left = tensor_.element_count(); left > 0; --left) {
      const uint64_t length = reader_.ReadVarint();
      AddLength(length, length <= UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t));
      total += length;
    }
    AddBytes(sizeof(uint32_t));
    AddBytes(total);
  }

  // Each variant is its length, its bytes and the checksum so far.
  void AddVariants() {
    for (int64_t left = tensor_.element_count(); left > 0; --left) {
      const uint64_t length = reader_.ReadVarint();
      AddLength(length, sizeof(uint64_t));
      AddBytes(length);
      AddBytes(sizeof(uint32_t));
    }
  }

  TensorReader reader_;
  const StoredTensor& tensor_;
  bool big_endian_;
  uint32_t crc_ = 0;
  DataCheck result_;
};

bool HasReadableValues(const Checkpoint& checkpoint, const StoredTensor& tensor) {
  return checkpoint.Holds(tensor) && !checkpoint.index.big_endian;
}

std::vector<std::string> ReadStrings(TensorReader& reader, int64_t count, int64_t limit,
                                     size_t longest) {
  std::vector<uint64_t> lengths;
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t length = reader.ReadVarint();
    if (i < limit) lengths.push_back(length);
  }
  if (count > 0) reader.ReadString(sizeof(uint32_t));
  std::vector<std::string> strings;
  for (const uint64_t length : lengths) strings.push_back(reader.ReadString(length, longest));
  return strings;
}

}  // namespace

DataCheck CheckData(const Checkpoint& checkpoint, const StoredTensor& tensor,
                    const std::function<void(uint64_t)>& on_read) {
  try {
    return DataChecker(checkpoint, tensor, on_read).Run();
  } catch (const EndOfTensor&) {
    return {.matches_checksum = false};
  }
}

std::optional<TensorStatistics> StatisticsOf(const Checkpoint& checkpoint,
                                             std::span<const StoredTensor* const> parts,
                                             int64_t limit) {
  TensorStatistics statistics;
  try {
    for (const StoredTensor* part : parts) {
      if (!HasStatistics(part->dtype) || !HasReadableValues(checkpoint, *part)) return std::nullopt;
      const int64_t count = std::min(part->element_count(), limit);
      limit -= count;
      TensorReader(checkpoint, *part)
          .Read(count * ElementSize(part->dtype),
                [&](std::string_view piece) { statistics.AddContent(part->dtype, piece); });
    }
  } catch (const EndOfTensor&) {
    return std::nullopt;
  }
  return statistics;
}

std::optional<std::vector<std::string>> ElementsOf(const Checkpoint& checkpoint,
                                                   const StoredTensor& tensor, int64_t limit,
                                                   size_t longest_string) {
  if (!HasReadableValues(checkpoint, tensor)) return std::nullopt;
  TensorReader reader(checkpoint, tensor);
  try {
    if (tensor.dtype == DataType::kString) {
      return ReadStrings(reader, tensor.element_count(), limit, longest_string);
    }
    const int size = ElementSize(tensor.dtype);
    if (size == 0) return std::nullopt;
    std::vector<std::string> elements;
    for (int64_t left = std::min(tensor.element_count(), limit); left > 0; --left) {
      elements.push_back(reader.ReadString(size));
    }
    return elements;
  } catch (const EndOfTensor&) {
    return std::nullopt;
  }
}

}  // namespace graphdef
