// What the files around a graph hold: its checkpoint and its assets. The server reads them into a
// ModelFolder, which never changes afterwards, and the rules judge that.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/checkpoint/index.h"

namespace graphdef {

struct FolderFile {
  enum class State : uint8_t {
    kReadable,
    kUnreadable,
    kPointer,  // It stands in for the real file, as a Git LFS pointer does.
    kOutside,  // Its path leads out of the folder, so it was not read.
  };

  std::string name;  // The path from the graph's folder.
  State state = State::kReadable;
  // Unless the file is readable, this says why and what to do. It follows the name: "is missing".
  std::string problem;
  uint64_t size = 0;
  bool is_unlisted_folder = false;  // True for a folder whose contents are unknown.

  bool is_readable() const { return state == State::kReadable; }
};

// The result of reading all the bytes of one stored tensor.
struct DataCheck {
  bool matches_checksum = true;
  uint64_t nan_count = 0;
};

struct Shard {
  FolderFile file;
  uint64_t expected_size = 0;  // Where its last tensor ends, according to the index.
};

struct Checkpoint {
  FolderFile index_file;
  CheckpointIndex index;                            // It is empty unless `index_file` is readable.
  std::map<int32_t, Shard> shards;                  // These are the shards that the index uses.
  std::map<const StoredTensor*, DataCheck> checks;  // Only the tensors that were read have one.
  std::vector<std::string> paths;  // Of the index and the shards, so that no output replaces one.
  // Fills `buffer` from a readable shard, and returns false if it cannot. Hover and `inspect` call
  // it to show values. Rules must not, because they may not wait for a disk.
  std::function<bool(int32_t shard, uint64_t offset, std::span<char> buffer)> read;

  Checkpoint() = default;
  Checkpoint(Checkpoint&&) = default;  // A copy's `checks` would point into the original.
  Checkpoint& operator=(Checkpoint&&) = default;

  // Returns whether the tensor's shard is readable, and long enough to hold it.
  bool Holds(const StoredTensor& tensor) const {
    if (!tensor.has_bytes()) return false;
    const FolderFile& file = shards.at(tensor.shard).file;
    return file.is_readable() && (tensor.size == 0 || tensor.offset + tensor.size <= file.size);
  }
};

struct ModelFolder {
  bool is_saved_model = false;  // If it is false, the graph is a checkpoint's `.meta`.
  FolderFile graph;
  // It is absent for a checkpoint in the single-file format of TensorFlow 0.11 and earlier.
  std::optional<Checkpoint> checkpoint;
  // The checkpoint that the `checkpoint` state file calls the latest, if there is a state file.
  std::optional<FolderFile> latest;
  // The files and folders under `assets`, by their path from there. The key of `assets` is "".
  std::map<std::string, FolderFile, std::less<>> assets;
};

}  // namespace graphdef
