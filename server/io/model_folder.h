// Reads the files that a loader reads together with a graph, for the rules about folders.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "core/checkpoint/folder.h"
#include "server/io/checkpoint_files.h"
#include "server/io/folder_files.h"

namespace graphdef {

inline constexpr std::string_view kBinaryGraphName = "saved_model.pb";
inline constexpr std::string_view kTextGraphName = "saved_model.pbtxt";

bool IsSavedModelGraph(const std::string& path);  // Whether the file has one of those two names.

// Returns whether a loader reads the graph at `path` with other files: it is a `.meta`, or the file
// that a SavedModel's loader prefers.
bool IsLoadedWithFolder(const std::string& path);

// Returns whether `folder` has the variables of a SavedModel or a broken link in place of its
// graph, but no graph.
bool LacksItsGraph(const std::string& folder);

struct FolderReading {
  // It is null unless the graph is a SavedModel's, or a `.meta` with some trace of a checkpoint.
  std::shared_ptr<const ModelFolder> folder;
  WatchList watched;
};

// Reads the folder around the graph at `path`, but not the graph. Problems are described in the
// result, and nothing is thrown. Thread-safe.
FolderReading ReadModelFolder(const std::string& path, bool verify_data,
                              ReadProgress* progress = nullptr);

// Returns the checkpoint that `named` names, or if that is empty the one beside the graph at
// `path`, which may be null. Throws InputError if `named` is no checkpoint, or if writing `output`
// would replace one of its files.
std::shared_ptr<const Checkpoint> ReadCheckpointOfGraph(const std::string& path,
                                                        const std::string& named,
                                                        const std::string& output);

// Keeps the folders of the graphs that are open in an editor.
class FolderCache {
 public:
  std::shared_ptr<const ModelFolder> For(const std::string& path, bool verify_data);

  // Forgets the folders that have changed on disk or are no longer used. Returns true if one has
  // changed, and the caller should then call For again.
  bool Refresh();

 private:
  std::map<std::pair<std::string, bool>, FolderReading> readings_;
};

}  // namespace graphdef
