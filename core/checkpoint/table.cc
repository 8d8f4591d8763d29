#include "core/checkpoint/table.h"

#include <snappy.h>

#include <cstdint>
#include <optional>
#include <protozero/varint.hpp>

#include "core/checkpoint/crc32c.h"
#include "core/support/input_error.h"

namespace graphdef {
namespace {

constexpr size_t kFooterSize = 48;
constexpr std::string_view kTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
constexpr size_t kTrailerSize = 5;  // Each block ends with its compression type and its checksum.
constexpr char kUncompressed = 0;
constexpr char kSnappy = 1;
// A key is stored as a suffix of the previous one, and TensorFlow writes every 16th in full. A
// block whose keys expand much further than that would take memory out of proportion to the file.
constexpr size_t kMaxKeyExpansion = 32;

struct DamagedBlock {};

struct BlockHandle {
  uint64_t offset = 0;
  uint64_t size = 0;
};

uint64_t TakeVarint(std::string_view& bytes) {
  const char* next = bytes.data();
  try {
    const uint64_t value = protozero::decode_varint(&next, bytes.data() + bytes.size());
    bytes.remove_prefix(next - bytes.data());
    return value;
  } catch (const protozero::exception&) {
    throw DamagedBlock();
  }
}

std::string_view TakeBytes(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) throw DamagedBlock();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

BlockHandle TakeHandle(std::string_view& bytes) { return {TakeVarint(bytes), TakeVarint(bytes)}; }

uint32_t LastFixed32(std::string_view bytes) {
  if (bytes.size() < sizeof(uint32_t)) throw DamagedBlock();
  uint32_t value = 0;
  for (size_t i = 1; i <= sizeof value; ++i) {
    value = value << 8 | static_cast<uint8_t>(bytes[bytes.size() - i]);
  }
  return value;
}

std::string BlockContents(std::string_view file, BlockHandle handle) {
  TakeBytes(file, handle.offset);
  const std::string_view stored = TakeBytes(file, handle.size);
  const std::string_view trailer = TakeBytes(file, kTrailerSize);
  if (MaskCrc(Crc32c(trailer.substr(0, 1), Crc32c(stored))) != LastFixed32(trailer)) {
    throw DamagedBlock();
  }
  if (trailer[0] == kUncompressed) return std::string(stored);
  // Validating first keeps Snappy from allocating a size that the block only claims.
  std::string contents;
  if (trailer[0] != kSnappy || !snappy::IsValidCompressedBuffer(stored.data(), stored.size()) ||
      !snappy::Uncompress(stored.data(), stored.size(), &contents)) {
    throw DamagedBlock();
  }
  return contents;
}

void VisitBlock(std::string_view file, BlockHandle handle, const EntryVisitor& visit) {
  const std::string contents = BlockContents(file, handle);
  // The block ends with the offsets of its full keys and their count, which only seeking needs.
  const uint64_t restarts_size = (uint64_t{LastFixed32(contents)} + 1) * sizeof(uint32_t);
  if (restarts_size > contents.size()) throw DamagedBlock();
  std::string_view entries(contents.data(), contents.size() - restarts_size);
  std::string key;
  for (size_t key_bytes = 0; !entries.empty();) {
    const uint64_t shared = TakeVarint(entries);
    const uint64_t unshared = TakeVarint(entries);
    const uint64_t value_size = TakeVarint(entries);
    if (shared > key.size()) throw DamagedBlock();
    key.resize(shared);
    key += TakeBytes(entries, unshared);
    key_bytes += key.size();
    if (key_bytes > kMaxKeyExpansion * contents.size()) throw DamagedBlock();
    visit(key, TakeBytes(entries, value_size));
  }
}

}  // namespace

std::vector<KeyRange> ReadTable(std::string_view file, const EntryVisitor& visit) {
  if (file.empty()) throw InputError("is empty");
  if (file.size() < kFooterSize || !file.ends_with(kTableMagic)) {
    throw InputError("is cut short, or is not a checkpoint index");
  }
  std::vector<KeyRange> damaged;
  std::string previous_key;
  uint64_t previous_end = 0;
  const auto visit_data_block = [&](std::string_view last_key, std::string_view value) {
    const BlockHandle handle = TakeHandle(value);
    // Blocks must not overlap, or a small file could have one block read any number of times.
    if (handle.offset < previous_end || handle.offset > file.size() || handle.size > file.size()) {
      throw DamagedBlock();
    }
    previous_end = handle.offset + handle.size;
    try {
      VisitBlock(file, handle, visit);
    } catch (const DamagedBlock&) {
      damaged.push_back({previous_key, std::string(last_key)});
    }
    previous_key = last_key;
  };
  try {
    std::string_view footer = file.substr(file.size() - kFooterSize);
    TakeHandle(footer);  // This is the metaindex block, which TensorFlow never reads.
    VisitBlock(file, TakeHandle(footer), visit_data_block);
  } catch (const DamagedBlock&) {
    throw InputError("is damaged: its list of blocks cannot be read");
  }
  return damaged;
}

}  // namespace graphdef
