// The files in a SavedModel's `assets` folder that its graph asks for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/checkpoint/folder.h"
#include "core/graph/scope.h"
#include "core/text/span.h"

namespace graphdef {

struct Asset {
  std::string filename;        // The path from the `assets` folder, in its normal form.
  bool is_outside = false;     // True if that path is absolute, or climbs out of that folder.
  const Node* node = nullptr;  // The node to which the loader feeds the path, if it exists.
  Span span;
};

// Returns the assets of the graph's meta graph, from `asset_file_def` or else from the collection
// that TensorFlow 1 writes.
std::vector<Asset> AssetsOf(const Graph& graph);

// Returns the asset's file, or null if it is missing. For a path through a folder that was not
// listed, such as a symbolic link, it returns that folder.
const FolderFile* FindAsset(const ModelFolder& folder, const Asset& asset);

// Returns whether the value of `node` reaches an op that may open the file. Ops that only copy the
// path or keep it in a variable do not count.
bool IsAssetUsed(const Node& node);

}  // namespace graphdef
