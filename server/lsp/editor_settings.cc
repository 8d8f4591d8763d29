#include "server/lsp/editor_settings.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "protocol/uri.h"

namespace graphdef {
namespace {

// Only a non-empty object counts as settings: Lua clients may send an empty object as an array.
std::string SettingsText(const Json& section) {
  return section.is_object() && !section.empty() ? Serialize(section) : "";
}

std::string InitialSettings(const Json& params) {
  const Json& options = Member(params, "initializationOptions");
  return SettingsText(options.contains(kSettingsSection) ? Member(options, kSettingsSection)
                                                         : options);
}

// Returns `path` without `.` and `..`, and with one slash at its end.
std::string AsFolder(const std::string& path) {
  return (std::filesystem::path(path) / "").lexically_normal();
}

}  // namespace

EditorSettings::EditorSettings(const Json& params) : initial_json_(InitialSettings(params)) {
  // LSP has three ways to name the workspace. Each is used only if the newer ones are absent.
  if (const Json& folders = Member(params, "workspaceFolders"); folders.is_array()) {
    for (const Json& folder : folders) AddFolder(Member(folder, "uri"));
  }
  if (folders_.empty()) AddFolder(Member(params, "rootUri"));
  if (const Json& root = Member(params, "rootPath"); folders_.empty() && root.is_string()) {
    AddFolder(UriOfPath(root.get<std::string>()));
  }
  Update();
}

std::vector<std::string> EditorSettings::folder_uris() const {
  std::vector<std::string> uris;
  uris.reserve(folders_.size());
  for (const Folder& folder : folders_) uris.push_back(folder.uri);
  return uris;
}

std::vector<std::string> EditorSettings::folder_paths() const {
  std::vector<std::string> paths;
  paths.reserve(folders_.size());
  for (const Folder& folder : folders_) paths.push_back(folder.path);
  return paths;
}

void EditorSettings::ChangeFolders(const Json& event) {
  for (const Json& removed : Member(event, "removed")) {
    const std::string path = AsFolder(PathOfUri(StringMember(removed, "uri")).value_or(""));
    std::erase_if(folders_, [&](const Folder& folder) { return folder.path == path; });
  }
  for (const Json& added : Member(event, "added")) AddFolder(Member(added, "uri"));
}

void EditorSettings::SetForWorkspace(const Json& section) {
  workspace_json_ = SettingsText(section);
  for (Folder& folder : folders_) folder.json.clear();
}

void EditorSettings::SetForFolder(std::string_view uri, const Json& section) {
  for (Folder& folder : folders_) {
    if (folder.uri == uri) folder.json = SettingsText(section);
  }
}

bool EditorSettings::Update() {
  std::vector<Folder> current = folders_;
  current.push_back({.path = folders_.empty() ? "." : folders_.front().path});
  for (Folder& folder : current) {
    if (folder.json.empty()) folder.json = workspace_json_;
    if (folder.json.empty()) folder.json = initial_json_;
    if (folder.json.empty()) folder.json = "{}";
  }
  if (current == applied_) return false;

  std::vector<Settings> settings;
  std::vector<ConfigProblem> problems;
  settings.reserve(current.size());
  for (const Folder& folder : current) {
    settings.push_back(SettingsFromJson(folder.json, folder.path, problems));
  }
  applied_ = std::move(current);
  settings_ = std::move(settings);
  problems_ = std::move(problems);
  return true;
}

const Settings& EditorSettings::For(const std::string& path) const {
  const std::string normal = std::filesystem::path(path).lexically_normal();
  const Settings* innermost = &settings_.back();
  size_t longest = 0;
  for (size_t i = 0; i + 1 < applied_.size(); ++i) {
    const std::string& folder = applied_[i].path;
    if (folder.size() <= longest || !normal.starts_with(folder)) continue;
    longest = folder.size();
    innermost = &settings_[i];
  }
  return *innermost;
}

void EditorSettings::AddFolder(const Json& uri) {
  if (!uri.is_string()) return;
  const std::optional<std::string> path = PathOfUri(uri.get<std::string>());
  if (!path) return;
  Folder folder{.uri = uri.get<std::string>(), .path = AsFolder(*path)};
  if (std::ranges::count(folders_, folder.path, &Folder::path) == 0) {
    folders_.push_back(std::move(folder));
  }
}

}  // namespace graphdef
