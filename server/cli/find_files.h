// Finding the graphs in the folders that a command is given.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/cli/command.h"

namespace graphdef {

struct FoundFiles {
  std::vector<std::string> paths;     // sorted, each once
  std::vector<std::string> failures;  // messages about folders that could not be listed
};

enum class Wanted : uint8_t { kText, kTextAndBinary };

// Replaces each folder by the graph files under it, less those that the config file excludes.
FoundFiles FindFiles(const Arguments& arguments, const std::vector<std::string>& paths,
                     Wanted wanted);

}  // namespace graphdef
