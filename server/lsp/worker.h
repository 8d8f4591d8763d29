// The session that long handlers see. It builds its own copy of a document from snapshots when a
// handler first asks for it, and keeps that copy up to date, so it shares no model with the thread
// that owns the documents.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "server/lsp/feature.h"
#include "server/lsp/snapshot.h"

namespace graphdef {

// One run of a handler. Until the run is over, the server's thread touches only `id` and `state`.
// NOLINTNEXTLINE(bugprone-exception-escape): only inside nlohmann's destructor.
struct Job {
  enum class State : uint8_t { kCancellable, kCancelled, kCommitted };
  // NOLINTNEXTLINE(bugprone-exception-escape): only inside nlohmann's destructor.
  struct Outgoing {
    std::string method;
    Json params;
    bool is_request = false;
    std::function<void(const Json& result)> on_result;
  };

  Json id;  // Null if no request awaits a reply.
  std::atomic<State> state = State::kCancellable;
  std::vector<Snapshot> snapshots;  // One for each open document.
  std::vector<std::string> folder_uris;
  std::function<Json(Session&)> handler;

  std::string reply;
  std::vector<Outgoing> outgoing;
  // The version of each document that the handler used, by URI.
  std::map<std::string, int64_t> versions;
};

class Worker final : public Session {
 public:
  explicit Worker(const ClientCapabilities& client) : client_(client) {}

  // Takes the job's snapshots and, unless it is cancelled, runs its handler.
  void Run(Job& job);

  const ClientCapabilities& client() const override { return client_; }
  OpenDocument& DocumentAt(std::string_view uri) override;
  std::vector<OpenDocument*> documents() override;
  std::vector<std::string> folder_uris() override { return job_->folder_uris; }
  const Interrupt& interrupt() const override { return interrupt_; }
  void Commit() override;
  void Notify(std::string_view method, Json params) override;
  void NotifySerialized(std::string_view method, std::string_view params) override;
  void Request(std::string_view method, Json params,
               std::function<void(const Json& result)> on_result) override;

 private:
  struct Copy {
    Snapshot pending;  // What `document` still lacks.
    std::unique_ptr<OpenDocument> document;
  };

  void Take(std::vector<Snapshot> snapshots);
  OpenDocument& Update(Copy& copy);

  const ClientCapabilities& client_;
  std::map<std::string, Copy> copies_;  // by UriKey
  Job* job_ = nullptr;
  Interrupt interrupt_;
};

}  // namespace graphdef
