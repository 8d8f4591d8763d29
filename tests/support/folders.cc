#include "tests/support/folders.h"

#include <stdexcept>

#include "core/checkpoint/crc32c.h"

namespace graphdef::testing {
namespace {

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string Fixed32(uint32_t value) {
  std::string bytes;
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

// Returns the block's handle.
std::string AppendBlock(const std::string& block, char compression, std::string& file) {
  std::string handle = Varint(file.size()) + Varint(block.size());
  file += block + compression + Fixed32(MaskCrc(Crc32c(block + compression)));
  return handle;
}

}  // namespace

std::shared_ptr<const ModelFolder> FolderAfter(std::string_view accident) {
  constexpr auto kUnreadable = FolderFile::State::kUnreadable;
  auto folder = std::make_shared<ModelFolder>();
  folder->is_saved_model = true;
  folder->graph = {.name = "saved_model.pbtxt", .size = 1};
  folder->assets["words.txt"] = {.name = "assets/words.txt"};
  Checkpoint& checkpoint = folder->checkpoint.emplace();
  checkpoint.index_file.name = "index";
  Shard& shard = checkpoint.shards[0] = {{.name = "shard", .size = 8}, 8};
  StoredTensor& bias =
      checkpoint.index.tensors["bias"] = {.dtype = DataType::kFloat, .dims = {2}, .size = 8};
  if (accident == "no-index") {
    checkpoint = {};
    checkpoint.index_file = {"index", kUnreadable, "is missing"};
  } else if (accident == "short-shard") {
    shard.file.size = 7;
  } else if (accident == "other-shape") {
    bias.dims = {3};
  } else if (accident == "other-dtype") {
    bias.dtype = DataType::kInt32;
  } else if (accident == "flipped-bit") {
    checkpoint.checks[&bias].matches_checksum = false;
  } else if (accident == "nan") {
    checkpoint.checks[&bias].nan_count = 1;
  } else if (accident == "no-assets") {
    folder->assets.clear();
  } else if (accident == "stale-state") {
    folder->is_saved_model = false;
    folder->latest = {"old.ckpt", kUnreadable, "is missing"};
  } else if (accident != "none") {
    throw std::invalid_argument("no such accident: " + std::string(accident));
  }
  return folder;
}

std::string TableBlock(const std::vector<TableEntry>& entries) {
  std::string block;
  for (const auto& [key, value] : entries) {
    block += Varint(0) + Varint(key.size()) + Varint(value.size()) + key + value;
  }
  return block + Fixed32(0) + Fixed32(1);
}

std::string TableFile(const std::vector<TableEntry>& blocks, char compression) {
  std::string file;
  std::vector<TableEntry> handles;
  handles.reserve(blocks.size());
  for (const auto& [last_key, block] : blocks) {
    handles.push_back({last_key, AppendBlock(block, compression, file)});
  }
  std::string footer = AppendBlock(TableBlock({}), 0, file);
  footer += AppendBlock(TableBlock(handles), 0, file);
  footer.resize(40);
  return file + footer + Fixed32(0x8b80fb57) + Fixed32(0xdb477524);
}

}  // namespace graphdef::testing
