// Works out the options for a graph file from the graphdef-ls.toml above it.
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
  Options options;  // usable in spite of any problem: what is at fault is left out
  bool excluded = false;
  bool deny_warnings = false;
  std::vector<ConfigProblem> problems;
};

// Thread-safe. Reads each file once: equal op lists and weights give equal pointers in Options.
class Configurator {
 public:
  // With `config_path`, that file serves every graph; if it is empty, none does.
  explicit Configurator(std::optional<std::string> config_path = std::nullopt);
  ~Configurator();

  // `path` need not exist, and is empty for a text without a file, which gets no config file.
  // `top` wins over the config file. Never throws for bad input.
  Configuration For(const std::string& path, const Settings& top = {});

  // Whether the config file excludes this file or folder. Reads no op lists or weights.
  bool Excludes(const std::string& path);

  // Forgets what has changed on disk, a config file that has appeared included. Returns whether
  // anything has, in which case ask again. It costs a few calls of stat.
  bool Refresh();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
