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
  // `params` are those of `initialize`.
  Workspace(Session& session, const Json& params, ColumnUnit unit);

  // Each takes the params of its notification. Texts are moved out of them.
  void Open(Json& params);
  void Change(Json& params);
  void Close(const Json& params);
  // Gives up on the documents that `body`, an unreadable message, was meant to change.
  void LoseChanges(std::string_view body);
  // Gives up on every document, since a lost message may have changed any.
  void LoseAll();

  void SetEditorSettings(const Json& section);
  void RefreshConfigFiles();

  OpenDocument* Find(std::string_view uri);
  std::vector<OpenDocument*> documents();

  // Publishes what is known at once about each document that has changed.
  void PublishFirst();
  // Runs one stale pass, and publishes what it found. Returns false if there was none.
  bool PublishMore(const Interrupt& interrupt);

 private:
  struct Entry {
    std::unique_ptr<OpenDocument> document;
    Publisher publisher;
    bool excluded = false;
    std::vector<ConfigProblem> config_problems;
  };

  void Load(Entry& entry, const std::string& uri, std::string text, Options options);
  void Apply(Entry& entry, Json& changes);
  void Forget(const std::string& uri);
  void Abandon(const std::string& uri, std::string_view reason);
  void Reconfigure();
  void ShowConfigProblems();
  void Advance(Entry& entry, const Interrupt& interrupt);

  Session& session_;
  ColumnUnit unit_;
  EditorConfig config_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace graphdef
