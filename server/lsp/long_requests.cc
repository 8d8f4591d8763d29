#include "server/lsp/long_requests.h"

#include <algorithm>
#include <asio/post.hpp>
#include <chrono>
#include <utility>

#include "protocol/message.h"
#include "server/lsp/failure.h"
#include "server/lsp/router.h"

namespace graphdef {

LongRequests::LongRequests(Session& server, const Router& router,
                           std::function<void(const std::string&)> send, std::function<void()> wake)
    : server_(server),
      router_(router),
      send_(std::move(send)),
      wake_(std::move(wake)),
      worker_(server.client()) {}

LongRequests::~LongRequests() { thread_.join(); }

void LongRequests::Start(Message& request) {
  Json token = Member(request.params, "workDoneToken");
  const Json& command = Member(request.params, "command");
  Json begin = {{"kind", "begin"},
                {"title", command.is_string() ? command : Json(request.method)},
                {"cancellable", true}};
  Enqueue(request.id, [this, method = request.method, params = std::move(request.params)](
                          Session& worker) { return router_.Answer(worker, method, params); });
  started_.back().progress_token = std::move(token);
  Progress(started_.back(), std::move(begin));
}

void LongRequests::Progress(const Started& started, Json value) {
  if (started.progress_token.is_null()) return;
  server_.Notify("$/progress", {{"token", started.progress_token}, {"value", std::move(value)}});
}

void LongRequests::DropClosedDocuments() {
  Enqueue(nullptr, [](Session& /*worker*/) { return Json(); });
}

void LongRequests::Enqueue(Json id, std::function<Json(Session&)> handler) {
  const auto job = std::make_shared<Job>();
  job->id = std::move(id);
  job->handler = std::move(handler);
  job->folder_uris = server_.folder_uris();
  for (OpenDocument* document : server_.documents()) {
    job->snapshots.push_back(document->TakeSnapshot());
  }
  std::promise<void> done;
  started_.push_back({job, done.get_future()});
  asio::post(thread_, [this, job, done = std::move(done)]() mutable {
    worker_.Run(*job);
    done.set_value();
    wake_();
  });
}

void LongRequests::Cancel(const Json& id) {
  if (id.is_null()) return;
  for (const Started& started : started_) {
    Job::State state = Job::State::kCancellable;
    if (started.job->id == id &&
        started.job->state.compare_exchange_strong(state, Job::State::kCancelled)) {
      Progress(started, {{"kind", "end"}});
      send_(EncodeError(id, ErrorCode::kRequestCancelled, "cancelled"));
    }
  }
}

bool LongRequests::has_replies() const {
  return !started_.empty() &&
         started_.front().done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void LongRequests::SendReplies() {
  while (has_replies()) {
    const Started finished = std::move(started_.front());
    started_.pop_front();
    if (finished.job->state == Job::State::kCancelled) continue;
    Progress(finished, {{"kind", "end"}});
    LogFailure("replying", [&] { Deliver(*finished.job); });
  }
}

void LongRequests::Finish() {
  while (!started_.empty()) {
    started_.front().done.wait();
    SendReplies();
  }
}

// Returns whether the job wants to edit a document that has changed since the job began.
bool LongRequests::IsOutdated(const Job& job) const {
  if (std::ranges::count(job.outgoing, "workspace/applyEdit", &Job::Outgoing::method) == 0) {
    return false;
  }
  const std::vector<OpenDocument*> open = server_.documents();
  return std::ranges::any_of(job.versions, [&](const auto& used) {
    const auto now = std::ranges::find(open, used.first, &OpenDocument::uri);
    return now == open.end() || (*now)->version() != used.second;
  });
}

void LongRequests::Deliver(Job& job) {
  if (IsOutdated(job)) {
    constexpr std::string_view kReason =
        "The edit was not applied, because the text changed while it was prepared. Run it again.";
    if (job.id.is_null()) return server_.ShowMessage(MessageType::kWarning, kReason);
    return send_(EncodeError(job.id, ErrorCode::kRequestFailed, kReason));
  }
  for (Job::Outgoing& message : job.outgoing) {
    if (!message.is_request) {
      server_.Notify(message.method, std::move(message.params));
      continue;
    }
    // The callback may use the worker's session, so it runs on the worker too.
    server_.Request(message.method, std::move(message.params),
                    [this, on_result = std::move(message.on_result)](const Json& result) {
                      if (!on_result) return;
                      Enqueue(nullptr, [on_result, result](Session& /*worker*/) {
                        LogFailure("handling a response", [&] { on_result(result); });
                        return Json();
                      });
                    });
  }
  if (!job.id.is_null()) send_(job.reply);
}

}  // namespace graphdef
