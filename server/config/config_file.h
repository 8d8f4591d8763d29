// The contents of one graphdef-ls.toml.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/rules/options.h"
#include "server/config/settings.h"

namespace graphdef {

struct ConfigFile {
  struct Override {
    std::vector<std::string> files;
    Settings settings;
  };

  std::string path;  // absolute
  Settings settings;
  std::vector<std::string> excluded;
  std::vector<Override> overrides;
  std::vector<CustomRule> rules;
  std::vector<ConfigProblem> problems;  // sorted by line

  // Both methods take an absolute path. Patterns match only files under the config file's folder.
  // The path of a folder ends in `/`.
  bool Excludes(const std::string& graph_path) const;
  Settings SettingsFor(const std::string& graph_path) const;
};

// Parses a config file. Invalid settings are skipped and recorded in `problems`; the rest are kept.
ConfigFile ParseConfigFile(std::string_view text, const std::string& path);

}  // namespace graphdef
