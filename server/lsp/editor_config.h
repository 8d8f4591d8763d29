// Computes the options of open documents from graphdef-ls.toml, overridden by the editor's
// settings.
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
  // `params` are the parameters of the `initialize` request.
  EditorConfig(Session& session, const Json& params);

  // Replaces the editor's settings with `section`, or with the initialization options if `section`
  // is empty. This method and Refresh return whether anything changed.
  bool SetEditorSettings(const Json& section);
  bool Refresh() { return configurator_.Refresh(); }

  Configuration For(std::string_view uri);

  // Shows the user `problems` and any errors in the editor's settings, replacing those shown
  // before.
  void ShowProblems(const std::vector<ConfigProblem>& problems);

 private:
  Session& session_;
  std::string folder_;  // the base folder for relative paths in the editor's settings
  std::string initial_json_;
  std::string json_;
  Settings settings_;
  std::vector<ConfigProblem> settings_problems_;
  std::vector<ConfigProblem> shown_;
  Configurator configurator_;
};

}  // namespace graphdef
