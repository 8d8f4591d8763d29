// Model folders and checkpoint indexes for tests, made without any file.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/checkpoint/folder.h"

namespace graphdef::testing {

// Returns a SavedModel's folder with the asset "words.txt" and the float variable "bias" of shape
// [2], after the named accident. The accident "none" leaves it intact.
std::shared_ptr<const ModelFolder> FolderAfter(std::string_view accident);

struct TableEntry {
  std::string key;
  std::string value;
};
std::string TableBlock(const std::vector<TableEntry>& entries);

// Returns an index file with correct checksums. Each of `blocks` has the last key of a block and
// the block's bytes, which are taken to be compressed in the way that `compression` says.
std::string TableFile(const std::vector<TableEntry>& blocks, char compression = 0);

}  // namespace graphdef::testing
