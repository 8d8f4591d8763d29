// Finding the graphs in the folders that a command is given.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "server/cli/command.h"

namespace graphdef {

class Configurator;

struct FoundFiles {
  std::vector<std::string> paths;     // sorted, without duplicates
  std::vector<std::string> failures;  // messages about folders that could not be listed
  std::set<std::string> in_folders;   // those of `paths` that the search of a folder found
};

enum class Wanted : uint8_t { kText, kTextAndBinary };

// Adds the graph files under `root` to `found.in_folders`, the nearest first. It stops as soon as
// `may_continue`, which it calls for each entry of a folder, returns false. Symlinks to folders are
// not followed, so the search cannot loop.
void SearchFolder(const std::string& root, Wanted wanted, Configurator& configurator,
                  FoundFiles& found, const std::function<bool()>& may_continue);

// Returns `paths` with each folder expanded to the graph files under it, except those that the
// config file excludes.
FoundFiles FindFiles(const Arguments& arguments, const std::vector<std::string>& paths,
                     Wanted wanted);

}  // namespace graphdef
