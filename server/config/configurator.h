// Computes the options for a graph file from the nearest graphdef-ls.toml in or above its folder.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/rules/options.h"
#include "server/config/settings.h"

namespace graphdef {

inline constexpr std::string_view kConfigFileName = "graphdef-ls.toml";

struct Configuration {
  Options options;  // usable even if there are problems: invalid settings are skipped
  bool excluded = false;
  bool deny_warnings = false;
  std::vector<ConfigProblem> problems;
  std::vector<std::string> files;  // the paths of the config file, the op lists and the weights
};

// Loads and caches config files, op lists and weights. Graphs that name the same op lists or
// weights get the same pointers in their Options. Thread-safe.
class Configurator {
 public:
  // If `config_path` is given, that config file applies to every graph. An empty string means that
  // no config file is used.
  explicit Configurator(std::optional<std::string> config_path = std::nullopt);
  ~Configurator();

  // Returns the configuration of the graph at `path`, which need not exist. An empty path means
  // text without a file, which gets no config file. Settings in `top` override the config file. Bad
  // input is reported in `problems`, never thrown.
  Configuration For(const std::string& path, const Settings& top = {});

  // Returns the path of the config file that applies to the graph at `path`, if there is one.
  std::optional<std::string> FileFor(const std::string& path);

  // Whether the config file excludes this file or folder. Reads no op lists or weights.
  bool Excludes(const std::string& path);

  // Clears the caches if a file has changed on disk or a new config file has appeared. Returns true
  // in that case, and the caller should call For again. Costs a few calls of stat.
  bool Refresh();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
