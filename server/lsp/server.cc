#include "server/lsp/server.h"

#include <algorithm>

#include "core/text/quote.h"
#include "protocol/message.h"
#include "server/lsp/failure.h"
#include "server/lsp/long_requests.h"
#include "server/lsp/router.h"
#include "server/lsp/workspace.h"

namespace graphdef {
namespace {

constexpr int kIncrementalSync = 2;

}  // namespace

Server::Server(const Backlog& backlog, std::function<void(const std::string&)> send,
               std::function<void()> wake)
    : backlog_(backlog), send_(std::move(send)), wake_(std::move(wake)), client_(Json::object()) {}

Server::~Server() = default;

void Server::Handle(Message& message) {
  if (message.follows_loss && is_running()) workspace_->LoseAll();
  switch (message.kind) {
    case Message::kRequest:
      try {
        std::optional<Json> result = Answer(message);
        if (result) send_(EncodeResult(message.id, std::move(*result)));
      } catch (const std::exception&) {
        send_(EncodeCurrentException(message.id, client_));
      }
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
  if (!is_running()) return;
  long_requests_->SendReplies();
  if (!backlog_.empty()) return;
  workspace_->PublishFirst();
  const auto is_needed = [this] { return !backlog_.empty() || long_requests_->has_replies(); };
  const Interrupt interrupt(is_needed);
  while (!is_needed() && workspace_->PublishMore(interrupt)) {
  }
}

void Server::FinishLongRequests() {
  if (is_running()) long_requests_->Finish();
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

std::vector<std::string> Server::folder_uris() {
  return workspace_->editor_settings().folder_uris();
}

void Server::Notify(std::string_view method, Json params) {
  send_(EncodeNotification(method, std::move(params)));
}

void Server::NotifySerialized(std::string_view method, std::string_view params) {
  send_(EncodeSerializedNotification(method, params));
}

void Server::Request(std::string_view method, Json params,
                     std::function<void(const Json& result)> on_result) {
  if (on_result) awaited_[last_request_id_ + 1] = std::move(on_result);
  send_(EncodeRequest(++last_request_id_, method, std::move(params)));
}

std::optional<Json> Server::Answer(Message& request) {
  if (shut_down_) throw RpcError(ErrorCode::kInvalidRequest, "the server has shut down");
  if (request.method == "initialize") return Initialize(request.params);
  if (!is_running()) throw RpcError(ErrorCode::kServerNotInitialized, "send `initialize` first");

  // Publish pending diagnostics first, so that a slow request does not delay them.
  workspace_->PublishFirst();
  if (request.method == "shutdown") {
    FinishLongRequests();
    shut_down_ = true;
    long_requests_.reset();
    workspace_.reset();
    router_.reset();
    return Json();
  }
  if (backlog_.IsCancelled(request.id)) throw Interrupted();
  if (router_->IsLong(request.method, request.params)) {
    long_requests_->Start(request);
    return std::nullopt;
  }
  interrupt_ = Interrupt([this, id = request.id] { return backlog_.IsCancelled(id); });
  return router_->Answer(*this, request.method, request.params);
}

Json Server::Initialize(const Json& params) {
  if (is_running()) throw RpcError(ErrorCode::kInvalidRequest, "the server is initialized already");
  client_ = ClientCapabilities(Member(params, "capabilities"));
  const ColumnUnit unit = ColumnUnitOf(client_);
  router_ = std::make_unique<Router>(client_);
  router_->Advertise("positionEncoding", unit == ColumnUnit::kByte ? "utf-8" : "utf-16");
  router_->Advertise("textDocumentSync", {{"openClose", true}, {"change", kIncrementalSync}});
  router_->Advertise("workspace.workspaceFolders",
                     {{"supported", true}, {"changeNotifications", true}});
  workspace_ = std::make_unique<Workspace>(*this, params, unit);
  long_requests_ = std::make_unique<LongRequests>(*this, *router_, send_, wake_);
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
    long_requests_->DropClosedDocuments();
  } else if (method == "$/cancelRequest") {
    long_requests_->Cancel(Member(params, "id"));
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
