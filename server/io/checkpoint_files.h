// Reads a checkpoint from disk: its index, the sizes of its shards and, on request, its tensors.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "core/checkpoint/folder.h"
#include "server/io/folder_files.h"

namespace graphdef {

// How far the verification of weights has got. Another thread may watch it.
struct ReadProgress {
  std::atomic<uint64_t> read_bytes = 0;
  std::atomic<uint64_t> total_bytes = 0;
};

// `prefix` is the path of the checkpoint from the folder, without `.index`. A file that cannot be
// read is described in the result, and nothing is thrown.
Checkpoint ReadCheckpoint(FolderFiles& files, const std::string& prefix, bool verify_data,
                          ReadProgress* progress = nullptr);

// Returns the `model_checkpoint_path` of the folder's `checkpoint` file, if it has one.
std::optional<std::string> LatestCheckpointPath(FolderFiles& files);

// Reads the checkpoint that a user names without a graph: by its prefix, its index, one of its
// shards or its folder. Returns nullopt if `path` is none of these, or is a SavedModel's folder.
// Throws InputError for a folder with several checkpoints and no latest one.
std::optional<Checkpoint> ReadBareCheckpoint(const std::string& path);

}  // namespace graphdef
