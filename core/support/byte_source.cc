#include "core/support/byte_source.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace graphdef {

std::string ByteSource::Bytes(uint64_t offset, uint64_t count) const {
  std::string bytes(count, '\0');
  Read(offset, bytes);
  return bytes;
}

void ByteSource::CopyTo(uint64_t offset, uint64_t count, const ByteSink& sink) const {
  constexpr uint64_t kPieceSize = 256 << 10;  // Small enough to stay in the CPU's cache.
  std::string piece;
  for (uint64_t done = 0; done < count; done += piece.size()) {
    piece.resize(std::min(count - done, kPieceSize));
    Read(offset + done, piece);
    sink(piece);
  }
}

MemorySource::MemorySource(std::string bytes)
    : bytes_(std::move(bytes)), identity_(XXH3_64bits(bytes_.data(), bytes_.size())) {}

void MemorySource::Read(uint64_t offset, std::span<char> out) const {
  bytes_.copy(out.data(), out.size(), offset);
}

}  // namespace graphdef
