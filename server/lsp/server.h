// The language server without its I/O: the lifecycle, and one reply for each request.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/lsp/backlog.h"
#include "server/lsp/feature.h"

namespace graphdef {

class LongRequests;
class Router;
class Workspace;

class Server final : public Session {
 public:
  // `send` takes the body of each outgoing message.
  // `wake` is called on another thread, whenever CatchUp has the reply to a long request to send.
  Server(const Backlog& backlog, std::function<void(const std::string&)> send,
         std::function<void()> wake);
  ~Server();

  void Handle(Message& message);
  // Sends the replies that the worker has ready. Then publishes pending diagnostics until none are
  // left or another message arrives.
  void CatchUp();
  // Waits for the worker, and sends its replies.
  void FinishLongRequests();
  // Reloads config files that changed on disk. It is polled, as not every client reports changes.
  void RefreshConfigFiles();

  int exit_status() const { return shut_down_ ? 0 : 1; }

  const ClientCapabilities& client() const override { return client_; }
  OpenDocument& DocumentAt(std::string_view uri) override;
  std::vector<OpenDocument*> documents() override;
  std::vector<std::string> folder_uris() override;
  const Interrupt& interrupt() const override { return interrupt_; }
  void Commit() override {}  // The reply to a request on this thread always tells what was done.
  void Notify(std::string_view method, Json params) override;
  void NotifySerialized(std::string_view method, std::string_view params) override;
  void Request(std::string_view method, Json params,
               std::function<void(const Json& result)> on_result) override;

 private:
  bool is_running() const { return workspace_ != nullptr; }

  std::optional<Json> Answer(Message& request);  // Returns nullopt if the worker is to reply.
  Json Initialize(const Json& params);
  void Notice(Message& notification);
  void TakeResponse(const Message& response);
  void SubscribeToSettings();
  void PushSettings(const Json& section);
  void PullSettings(bool only_folders = false);

  const Backlog& backlog_;
  std::function<void(const std::string&)> send_;
  std::function<void()> wake_;
  ClientCapabilities client_;
  bool shut_down_ = false;
  // These three exist only between `initialize` and `shutdown`.
  std::unique_ptr<Router> router_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<LongRequests> long_requests_;
  Interrupt interrupt_;
  int64_t last_request_id_ = 0;
  std::map<int64_t, std::function<void(const Json&)>> awaited_;
};

}  // namespace graphdef
