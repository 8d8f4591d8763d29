// Reads a sorted table in LevelDB's file format, which is what a checkpoint's `.index` is.
//
// LevelDB's own reader is not used, because it allocates whatever size a file claims for a block.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

// The keys that are greater than `after` and no greater than `last`.
struct KeyRange {
  std::string after;
  std::string last;
};

using EntryVisitor = std::function<void(std::string_view key, std::string_view value)>;

// Visits each entry of the table, and returns the key ranges of its damaged blocks, in order.
// Throws InputError if the table cannot be opened; the message follows the name of the file.
std::vector<KeyRange> ReadTable(std::string_view file, const EntryVisitor& visit);

}  // namespace graphdef
