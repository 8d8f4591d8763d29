// Hands long requests to the worker's thread, and sends what comes back. All methods are for the
// thread that owns the documents.
#pragma once

#include <asio/thread_pool.hpp>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <string>

#include "server/lsp/worker.h"

namespace graphdef {

class Router;
struct Message;

class LongRequests {
 public:
  // `wake` is called on the worker's thread after each job.
  LongRequests(Session& server, const Router& router, std::function<void(const std::string&)> send,
               std::function<void()> wake);
  ~LongRequests();

  void Start(Message& request);  // Moves the params out of `request`.
  // Replies at once that the request is cancelled. The handler stops at its next Interrupt::Poll.
  void Cancel(const Json& id);
  void DropClosedDocuments();

  bool has_replies() const;
  void SendReplies();
  void Finish();  // Waits for every job, and sends its reply.

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): only inside nlohmann's destructor.
  struct Started {
    std::shared_ptr<Job> job;
    std::future<void> done;
    Json progress_token;  // Null unless the client asked for progress.
  };

  void Enqueue(Json id, std::function<Json(Session&)> handler);
  void Progress(const Started& started, Json value);
  bool IsOutdated(const Job& job) const;
  void Deliver(Job& job);

  Session& server_;
  const Router& router_;
  std::function<void(const std::string&)> send_;
  std::function<void()> wake_;
  Worker worker_;
  std::deque<Started> started_;  // The jobs finish in this order.
  asio::thread_pool thread_{1};
};

}  // namespace graphdef
