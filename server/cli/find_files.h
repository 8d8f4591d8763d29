// Finding the graphs in the folders that a command is given.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "server/cli/command.h"

namespace graphdef {

struct FoundFiles {
  std::vector<std::string> paths;     // sorted, without duplicates
  std::vector<std::string> failures;  // messages about folders that could not be listed
  std::set<std::string> in_folders;   // those of `paths` that the search of a folder found
};

enum class Wanted : uint8_t { kText, kTextAndBinary };

// Returns `paths` with each folder expanded to the graph files under it, except those that the
// config file excludes.
FoundFiles FindFiles(const Arguments& arguments, const std::vector<std::string>& paths,
                     Wanted wanted);

}  // namespace graphdef
