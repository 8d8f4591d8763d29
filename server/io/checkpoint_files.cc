#include "server/io/checkpoint_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <tuple>
#include <vector>

#include "core/checkpoint/tensor_data.h"
#include "core/document/document.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// A shard that is longer than its index expects is probably from another model. Even without
// `verify_data`, this many of its bytes are checked to find out.
constexpr uint64_t kSampleSize = 4 << 20;
constexpr std::string_view kIndexSuffix = ".index";
constexpr uint64_t kMaxStateFileSize = 16 << 20;

// Opens the file anew on each call, because a checkpoint may have more shards than a process may
// keep open.
bool ReadFileAt(const std::string& path, uint64_t offset, std::span<char> buffer) {
  std::ifstream file(path, std::ios::binary);
  return !file.seekg(static_cast<std::streamoff>(offset))
              .read(buffer.data(), std::ssize(buffer))
              .fail();
}

void ReadIndex(FolderFiles& files, Checkpoint& checkpoint) {
  FolderFile& file = checkpoint.index_file;
  try {
    if (file.size > kMaxDocumentSize) throw InputError("is too large to be a checkpoint index");
    std::string bytes(file.size, '\0');
    if (!ReadFileAt(files.PathOf(file.name), 0, bytes)) throw InputError("cannot be read");
    checkpoint.index = ParseIndex(bytes);
  } catch (const InputError& error) {
    file.state = FolderFile::State::kUnreadable;
    file.problem = std::string(error.what()) + "; copy it again";
  }
}

// Only the shards that tensors refer to are looked for, however many the header claims.
void FindShards(FolderFiles& files, const std::string& prefix, Checkpoint& checkpoint) {
  const int32_t count = checkpoint.index.shard_count;
  for (const auto& [key, tensor] : checkpoint.index.tensors) {
    if (!tensor.has_bytes()) continue;
    const auto [entry, is_new] = checkpoint.shards.try_emplace(tensor.shard);
    Shard& shard = entry->second;
    if (is_new) shard.file = files.Examine(prefix + ShardSuffix(tensor.shard, count));
    shard.expected_size = std::max(shard.expected_size, tensor.offset + tensor.size);
  }
  checkpoint.read = [path = files.PathOf(prefix), count](int32_t shard, uint64_t offset,
                                                         std::span<char> buffer) {
    return ReadFileAt(path + ShardSuffix(shard, count), offset, buffer);
  };
}

// Returns the tensors whose checksums are to be checked, in the order of their bytes on disk.
std::vector<const StoredTensor*> TensorsToCheck(const Checkpoint& checkpoint, bool verify_data) {
  std::vector<const StoredTensor*> held;
  for (const auto& [key, tensor] : checkpoint.index.tensors) {
    if (checkpoint.Holds(tensor)) held.push_back(&tensor);
  }
  std::ranges::sort(held, {}, [](const StoredTensor* tensor) {
    return std::tie(tensor->shard, tensor->offset, tensor->size);
  });
  // TensorFlow never writes tensors that overlap. Reading no more bytes than a shard has keeps a
  // forged index from having it read over and over.
  std::map<int32_t, uint64_t> budgets;
  for (const auto& [id, shard] : checkpoint.shards) {
    const uint64_t sample = shard.file.size > shard.expected_size ? kSampleSize : 0;
    budgets[id] = verify_data ? shard.file.size : sample;
  }
  std::vector<const StoredTensor*> chosen;
  for (const StoredTensor* tensor : held) {
    uint64_t& budget = budgets[tensor->shard];
    if (tensor->size > budget) continue;
    budget -= tensor->size;
    chosen.push_back(tensor);
  }
  return chosen;
}

std::optional<std::string> PrefixInFolder(const std::filesystem::path& folder) {
  FolderFiles files(folder / "checkpoint");
  for (const char* graph : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (StampOf(files.PathOf(graph)).is_regular) return std::nullopt;
  }
  // A state file often has the absolute path at which the folder was written.
  const std::string latest =
      std::filesystem::path(LatestCheckpointPath(files).value_or("")).filename().string();
  std::vector<std::string> prefixes;
  for (const std::string& name : files.List("")) {
    if (!name.ends_with(kIndexSuffix)) continue;
    prefixes.push_back(name.substr(0, name.size() - kIndexSuffix.size()));
    if (prefixes.back() == latest) return files.PathOf(latest);
  }
  if (prefixes.size() > 1) {
    throw InputError(AboutFile(folder.string(), "it has several checkpoints; name one of " +
                                                    Printable(Joined(prefixes), SIZE_MAX)));
  }
  if (prefixes.size() == 1) return files.PathOf(prefixes.front());
  if (files.List("variables").empty()) return std::nullopt;
  return files.PathOf("variables/variables");
}

std::optional<std::string> PrefixNamedBy(const std::string& path) {
  if (std::error_code error; std::filesystem::is_directory(path, error))
    return PrefixInFolder(path);
  std::string prefix;
  if (RE2::FullMatch(path, RE2(R"((?s)(.*)\.(?:index|data-\d+-of-\d+))", RE2::Latin1), &prefix))
    return prefix;
  if (!StampOf(path).is_regular && StampOf(path + ".index").is_regular) return path;
  return std::nullopt;
}

}  // namespace

Checkpoint ReadCheckpoint(FolderFiles& files, const std::string& prefix, bool verify_data,
                          ReadProgress* progress) {
  Checkpoint checkpoint;
  checkpoint.index_file = files.Examine(prefix + ".index");
  if (checkpoint.index_file.is_readable()) ReadIndex(files, checkpoint);
  FindShards(files, prefix, checkpoint);
  checkpoint.paths = {files.PathOf(checkpoint.index_file.name)};
  for (const auto& [id, shard] : checkpoint.shards) {
    checkpoint.paths.push_back(files.PathOf(shard.file.name));
  }

  ReadProgress unwatched;
  if (progress == nullptr) progress = &unwatched;
  const std::vector<const StoredTensor*> tensors = TensorsToCheck(checkpoint, verify_data);
  for (const StoredTensor* tensor : tensors) progress->total_bytes += tensor->size;
  for (const StoredTensor* tensor : tensors) {
    checkpoint.checks[tensor] =
        CheckData(checkpoint, *tensor, [&](uint64_t size) { progress->read_bytes += size; });
  }
  return checkpoint;
}

std::optional<std::string> LatestCheckpointPath(FolderFiles& files) {
  const FolderFile file = files.Examine("checkpoint");
  if (!file.is_readable() || file.size > kMaxStateFileSize) return std::nullopt;
  Document state(std::make_shared<const SourceText>(PeekAtFile(files.PathOf(file.name), file.size)),
                 FileKind::kForeign);
  state.Load();
  for (const Block* block : state.blocks()) {
    const Tree tree = state.Parse(*block);
    if (tree.field().name() == "model_checkpoint_path") return tree.field().String();
  }
  return std::nullopt;
}

std::optional<Checkpoint> ReadBareCheckpoint(const std::string& path) {
  const std::optional<std::string> prefix = PrefixNamedBy(path);
  if (!prefix) return std::nullopt;
  FolderFiles files(*prefix + ".index");
  return ReadCheckpoint(files, std::filesystem::path(*prefix).filename().string(),
                        /*verify_data=*/false);
}

}  // namespace graphdef
