// Computes the options of open documents from graphdef-ls.toml, overridden by the editor's
// settings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/config/configurator.h"
#include "server/io/model_folder.h"
#include "server/lsp/editor_settings.h"
#include "server/lsp/feature.h"

namespace graphdef {

class EditorConfig {
 public:
  // `params` are the parameters of the `initialize` request.
  EditorConfig(Session& session, const Json& params);

  EditorSettings& settings() { return settings_; }

  // Returns whether a file that the configuration depends on has changed.
  bool Refresh();

  Configuration For(std::string_view uri);

  // Shows the user `problems` and any errors in the editor's settings, replacing those shown
  // before.
  void ShowProblems(const std::vector<ConfigProblem>& problems);

 private:
  Session& session_;
  EditorSettings settings_;
  std::vector<ConfigProblem> shown_;
  Configurator configurator_;
  FolderCache folders_;
};

}  // namespace graphdef
