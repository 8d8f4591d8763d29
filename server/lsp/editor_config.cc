#include "server/lsp/editor_config.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "protocol/uri.h"

namespace graphdef {
namespace {

bool Contains(const std::vector<ConfigProblem>& problems, const ConfigProblem& problem) {
  return std::find(problems.begin(), problems.end(), problem) != problems.end();
}

// The diagnostic covers a whole line, which is right in any position encoding. The config file is
// not an open document, so its columns cannot be converted.
Json ToDiagnostic(const ConfigProblem& problem) {
  const uint32_t line = std::max(problem.line, 1U) - 1;
  return {{"range",
           {{"start", {{"line", line}, {"character", 0}}},
            {"end", {{"line", line + 1}, {"character", 0}}}}},
          {"severity", 1},
          {"source", "graphdef-ls"},
          {"message", problem.message}};
}

}  // namespace

EditorConfig::EditorConfig(Session& session, const Json& params)
    : session_(session), settings_(params) {}

bool EditorConfig::Refresh() {
  const bool folder_changed = folders_.Refresh();
  return configurator_.Refresh() || folder_changed;
}

Configuration EditorConfig::For(std::string_view uri) {
  const std::string path = PathOfUri(uri).value_or("");
  Configuration configuration = configurator_.For(path, settings_.For(path));
  configuration.options.folder =
      folders_.For(path, configuration.options.verify_data && !configuration.excluded);
  configuration.options.editor_hints = true;
  configuration.options.fixes = !configuration.excluded;
  return configuration;
}

void EditorConfig::ShowProblems(const std::vector<ConfigProblem>& problems) {
  std::vector<ConfigProblem> current;
  for (const auto* list : {&settings_.problems(), &problems}) {
    for (const ConfigProblem& problem : *list) {
      if (!Contains(current, problem)) current.push_back(problem);
    }
  }
  if (current == shown_) return;

  // The config file is seldom on screen, so the first new problem is also shown as a pop-up.
  const auto fresh =
      std::find_if(current.begin(), current.end(),
                   [&](const ConfigProblem& problem) { return !Contains(shown_, problem); });
  if (fresh != current.end()) session_.ShowMessage(MessageType::kWarning, ToString(*fresh));

  std::map<std::string, Json::array_t> by_path;
  for (const ConfigProblem& problem : shown_) by_path[problem.path];
  for (const ConfigProblem& problem : current)
    by_path[problem.path].push_back(ToDiagnostic(problem));
  by_path.erase("");
  for (auto& [path, diagnostics] : by_path) {
    session_.Notify("textDocument/publishDiagnostics",
                    {{"uri", UriOfPath(std::filesystem::absolute(path).string())},
                     {"diagnostics", std::move(diagnostics)}});
  }
  shown_ = std::move(current);
}

}  // namespace graphdef
