// The settings that the editor gives the server, for the whole workspace and for each of its
// folders.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/json.h"
#include "server/config/settings.h"

namespace graphdef {

inline constexpr std::string_view kSettingsSection = "graphdef";

// A folder without settings of its own uses those of the workspace, and a workspace without
// settings uses the initialization options. Changes take effect at the next call of Update.
class EditorSettings {
 public:
  // `params` are the parameters of the `initialize` request.
  explicit EditorSettings(const Json& params);

  std::vector<std::string> folder_uris() const;
  std::vector<std::string> folder_paths() const;

  // `event` is the `event` member of `workspace/didChangeWorkspaceFolders`.
  void ChangeFolders(const Json& event);
  // Replaces the workspace's settings, and drops those of its folders.
  void SetForWorkspace(const Json& section);
  void SetForFolder(std::string_view uri, const Json& section);

  // Returns whether For may now give a different result than before.
  bool Update();

  // Returns the settings of the innermost folder that holds `path`. A file outside all folders gets
  // the workspace's settings, with their paths relative to the first folder.
  const Settings& For(const std::string& path) const;
  const std::vector<ConfigProblem>& problems() const { return problems_; }

 private:
  // In this class, settings are held as JSON text, which is empty if there are none.
  struct Folder {
    std::string uri;
    std::string path;
    std::string json;

    bool operator==(const Folder&) const = default;
  };

  void AddFolder(const Json& uri);

  std::string initial_json_;
  std::string workspace_json_;
  std::vector<Folder> folders_;

  // The folders as of the last Update, followed by an entry for files outside them.
  std::vector<Folder> applied_;
  std::vector<Settings> settings_;  // one for each of `applied_`
  std::vector<ConfigProblem> problems_;
};

}  // namespace graphdef
