// The open documents, kept in step with the editor and with their configuration.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/lsp/diagnostics.h"
#include "server/lsp/editor_config.h"
#include "server/lsp/feature.h"

namespace graphdef {

class Workspace {
 public:
  // `params` are the parameters of the `initialize` request.
  Workspace(Session& session, const Json& params, ColumnUnit unit);

  // Handlers for didOpen, didChange and didClose. Document text is moved out of `params`.
  void Open(Json& params);
  void Change(Json& params);
  void Close(const Json& params);
  // Drops the documents that the unparsable message `body` would have changed, since our copies are
  // now out of date.
  void LoseChanges(std::string_view body);
  // Drops every open document. Called when a message was lost, which may have changed any of them.
  void LoseAll();

  // After changing the settings, call ApplyEditorSettings.
  EditorSettings& editor_settings() { return config_.settings(); }
  void ApplyEditorSettings();
  // Catches up with the disk: the config files, and the byte order marks of the open files.
  void RefreshConfigFiles();

  OpenDocument* Find(std::string_view uri);
  std::vector<OpenDocument*> documents();

  // Publishes the first diagnostics, those that need no slow pass, for each changed document.
  void PublishFirst();
  // Runs one pending whole-graph pass and publishes its findings. Returns false if none was
  // pending.
  bool PublishMore(const Interrupt& interrupt);

 private:
  struct Entry {
    std::string uri;  // as `didOpen` spelt it
    std::unique_ptr<OpenDocument> document;
    Publisher publisher;
    bool excluded = false;
    std::vector<ConfigProblem> config_problems;
  };

  void Load(Entry& entry, std::string text, Options options);
  void Apply(Entry& entry, Json& changes);
  void FollowHandles(Entry& entry);
  void Forget(const std::string& uri);
  void Abandon(const std::string& uri, std::string_view reason);
  void Reconfigure();
  void Reconfigure(Entry& entry);
  void ShowConfigProblems();
  void Advance(Entry& entry, const Interrupt& interrupt);

  Session& session_;
  ColumnUnit unit_;
  EditorConfig config_;
  std::map<std::string, Entry, std::less<>> entries_;  // by UriKey
};

}  // namespace graphdef
