#include "server/lsp/server.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "protocol/message.h"
#include "server/lsp/router.h"
#include "server/lsp/workspace.h"

namespace graphdef {
namespace {

constexpr int kIncrementalSync = 2;

// Runs `work` and logs any exception to stderr. Used where there is no reply to report an error in.
void LogFailure(std::string_view what, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    const std::string line =
        fmt::format("graphdef-ls: {} failed: {}\n", Printable(what), Printable(error.what()));
    std::fputs(line.c_str(), stderr);
  }
}

}  // namespace

Server::Server(const Backlog& backlog, std::function<void(const std::string&)> send)
    : backlog_(backlog), send_(std::move(send)), client_(Json::object()) {}

Server::~Server() = default;

void Server::Handle(Message& message) {
  if (message.follows_loss && is_running()) workspace_->LoseAll();
  switch (message.kind) {
    case Message::kRequest:
      send_(Reply(message));
      interrupt_ = {};
      break;
    case Message::kNotification:
      if (is_running()) LogFailure(message.method, [&] { Notice(message); });
      break;
    case Message::kResponse:
      if (is_running()) LogFailure("handling a response", [&] { TakeResponse(message); });
      break;
    case Message::kInvalid:
      send_(EncodeError(message.id, message.error, message.fault));
      if (is_running()) workspace_->LoseChanges(message.body);
      break;
  }
}

void Server::CatchUp() {
  if (!is_running() || !backlog_.empty()) return;
  workspace_->PublishFirst();
  const Interrupt more_input([this] { return !backlog_.empty(); });
  while (backlog_.empty() && workspace_->PublishMore(more_input)) {
  }
}

void Server::RefreshConfigFiles() {
  if (is_running()) LogFailure("reading the config", [&] { workspace_->RefreshConfigFiles(); });
}

OpenDocument& Server::DocumentAt(std::string_view uri) {
  OpenDocument* document = workspace_->Find(uri);
  if (document == nullptr) throw RpcError(ErrorCode::kInvalidParams, Quoted(uri) + " is not open");
  return *document;
}

std::vector<OpenDocument*> Server::documents() { return workspace_->documents(); }

void Server::Notify(std::string_view method, Json params) {
  send_(EncodeNotification(method, std::move(params)));
}

void Server::Request(std::string_view method, Json params,
                     std::function<void(const Json& result)> on_result) {
  if (on_result) awaited_[last_request_id_ + 1] = std::move(on_result);
  send_(EncodeRequest(++last_request_id_, method, std::move(params)));
}

std::string Server::Reply(const Message& request) {
  try {
    return EncodeResult(request.id, Answer(request));
  } catch (const RpcError& error) {
    return EncodeError(request.id, error.code, error.what());
  } catch (const Interrupted&) {
    return EncodeError(request.id, ErrorCode::kRequestCancelled, "cancelled");
  } catch (const InputError& error) {
    return EncodeError(request.id, ErrorCode::kRequestFailed, error.what());
  } catch (const Json::exception& error) {
    return EncodeError(request.id, ErrorCode::kInvalidParams, error.what());
  } catch (const std::exception& error) {
    return EncodeError(request.id, ErrorCode::kInternalError, error.what());
  }
}

Json Server::Answer(const Message& request) {
  if (shut_down_) throw RpcError(ErrorCode::kInvalidRequest, "the server has shut down");
  if (request.method == "initialize") return Initialize(request.params);
  if (!is_running()) throw RpcError(ErrorCode::kServerNotInitialized, "send `initialize` first");

  // Publish pending diagnostics first, so that a slow request does not delay them.
  workspace_->PublishFirst();
  if (request.method == "shutdown") {
    shut_down_ = true;
    workspace_.reset();
    router_.reset();
    return nullptr;
  }
  if (backlog_.IsCancelled(request.id)) throw Interrupted();
  interrupt_ = Interrupt([this, id = request.id] { return backlog_.IsCancelled(id); });
  return router_->Answer(*this, request.method, request.params);
}

Json Server::Initialize(const Json& params) {
  if (is_running()) throw RpcError(ErrorCode::kInvalidRequest, "the server is initialized already");
  client_ = ClientCapabilities(Member(params, "capabilities"));
  const bool utf8 = client_.Lists("general.positionEncodings", "utf-8");
  router_ = std::make_unique<Router>(client_);
  router_->Advertise("positionEncoding", utf8 ? "utf-8" : "utf-16");
  router_->Advertise("textDocumentSync", {{"openClose", true}, {"change", kIncrementalSync}});
  router_->Advertise("workspace.workspaceFolders",
                     {{"supported", true}, {"changeNotifications", true}});
  workspace_ =
      std::make_unique<Workspace>(*this, params, utf8 ? ColumnUnit::kByte : ColumnUnit::kUtf16);
  return {{"capabilities", router_->capabilities()},
          {"serverInfo", {{"name", "graphdef-ls"}, {"version", GRAPHDEF_VERSION}}}};
}

void Server::Notice(Message& notification) {
  const std::string& method = notification.method;
  Json& params = notification.params;
  if (method == "textDocument/didChange") {
    workspace_->Change(params);
  } else if (method == "textDocument/didOpen") {
    workspace_->Open(params);
  } else if (method == "textDocument/didClose") {
    workspace_->Close(params);
  } else if (method == "workspace/didChangeWatchedFiles") {
    workspace_->RefreshConfigFiles();
  } else if (method == "workspace/didChangeWorkspaceFolders") {
    workspace_->editor_settings().ChangeFolders(Member(params, "event"));
    workspace_->ApplyEditorSettings();
    PullSettings(/*only_folders=*/true);
  } else if (method == "initialized") {
    SubscribeToSettings();
    PullSettings();
  } else if (method == "workspace/didChangeConfiguration") {
    const Json& settings = Member(params, "settings");
    if (settings.contains(kSettingsSection)) {
      PushSettings(Member(settings, kSettingsSection));
    } else {
      PullSettings();
    }
  }
  router_->Notice(*this, method, params);
}

void Server::TakeResponse(const Message& response) {
  if (!response.id.is_number_integer()) return;
  const auto awaited = awaited_.extract(response.id.get<int64_t>());
  if (awaited) awaited.mapped()(response.params);
}

// Some clients announce changes to the settings only to a server that has registered for them.
void Server::SubscribeToSettings() {
  if (!client_.Has("workspace.didChangeConfiguration.dynamicRegistration")) return;
  Json params;
  params["registrations"].push_back(
      {{"id", "settings"}, {"method", "workspace/didChangeConfiguration"}});
  Request("client/registerCapability", std::move(params), nullptr);
}

void Server::PushSettings(const Json& section) {
  EditorSettings& settings = workspace_->editor_settings();
  settings.SetForWorkspace(section);
  // A client pushes one set of settings, so it must be asked how its folders differ.
  if (settings.folder_uris().size() > 1 && client_.Has("workspace.configuration")) {
    PullSettings(/*only_folders=*/true);
  } else {
    workspace_->ApplyEditorSettings();
  }
}

void Server::PullSettings(bool only_folders) {
  if (!client_.Has("workspace.configuration")) return;
  Json items = Json::array();
  if (!only_folders) items.push_back({{"section", kSettingsSection}});
  for (const std::string& uri : workspace_->editor_settings().folder_uris()) {
    items.push_back({{"scopeUri", uri}, {"section", kSettingsSection}});
  }
  if (items.empty()) return;
  Request("workspace/configuration", {{"items", items}}, [this, items](const Json& sections) {
    EditorSettings& settings = workspace_->editor_settings();
    for (size_t i = 0; sections.is_array() && i < std::min(items.size(), sections.size()); ++i) {
      if (items[i].contains("scopeUri")) {
        settings.SetForFolder(StringMember(items[i], "scopeUri"), sections[i]);
      } else {
        settings.SetForWorkspace(sections[i]);
      }
    }
    workspace_->ApplyEditorSettings();
  });
}

}  // namespace graphdef
