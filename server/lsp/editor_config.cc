#include "server/lsp/editor_config.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "protocol/uri.h"

namespace graphdef {
namespace {

std::string WorkspaceFolder(const Json& params) {
  const Json& folders = Member(params, "workspaceFolders");
  const Json& uri = folders.is_array() && !folders.empty() ? Member(folders.front(), "uri")
                                                           : Member(params, "rootUri");
  return uri.is_string() ? PathOfUri(uri.get<std::string>()).value_or(".") : ".";
}

// Only a non-empty object counts as settings: Lua clients may send an empty object as an array.
bool HasSettings(const Json& section) { return section.is_object() && !section.empty(); }

std::string InitialSettings(const Json& params) {
  const Json& options = Member(params, "initializationOptions");
  const Json& section =
      options.contains(kSettingsSection) ? Member(options, kSettingsSection) : options;
  return HasSettings(section) ? Serialize(section) : "{}";
}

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
    : session_(session), folder_(WorkspaceFolder(params)), initial_json_(InitialSettings(params)) {
  SetEditorSettings(nullptr);
}

bool EditorConfig::SetEditorSettings(const Json& section) {
  std::string json = HasSettings(section) ? Serialize(section) : initial_json_;
  if (json == json_) return false;
  json_ = std::move(json);
  settings_problems_.clear();
  settings_ = SettingsFromJson(json_, folder_, settings_problems_);
  return true;
}

Configuration EditorConfig::For(std::string_view uri) {
  Configuration configuration = configurator_.For(PathOfUri(uri).value_or(""), settings_);
  configuration.options.editor_hints = true;
  configuration.options.fixes = !configuration.excluded;
  return configuration;
}

void EditorConfig::ShowProblems(const std::vector<ConfigProblem>& problems) {
  std::vector<ConfigProblem> current = settings_problems_;
  for (const ConfigProblem& problem : problems) {
    if (!Contains(current, problem)) current.push_back(problem);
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
