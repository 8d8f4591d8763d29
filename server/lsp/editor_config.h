// The options of open documents: graphdef-ls.toml below, the editor's settings on top.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/config/configurator.h"
#include "server/lsp/feature.h"

namespace graphdef {

inline constexpr std::string_view kSettingsSection = "graphdef";

class EditorConfig {
 public:
  // `params` are those of `initialize`.
  EditorConfig(Session& session, const Json& params);

  // Without any setting in `section`, the initialization options hold. Both return whether
  // anything has changed.
  bool SetEditorSettings(const Json& section);
  bool Refresh() { return configurator_.Refresh(); }

  Configuration For(std::string_view uri);

  // Shows these and the problems of the editor's settings, in place of those shown before.
  void ShowProblems(const std::vector<ConfigProblem>& problems);

 private:
  Session& session_;
  std::string folder_;  // that relative paths in the editor's settings count from
  std::string initial_json_;
  std::string json_;
  Settings settings_;
  std::vector<ConfigProblem> settings_problems_;
  std::vector<ConfigProblem> shown_;
  Configurator configurator_;
};

}  // namespace graphdef
