#include "server/lsp/worker.h"

#include <utility>

#include "core/analysis/analysis.h"
#include "core/text/quote.h"
#include "protocol/message.h"
#include "protocol/uri.h"
#include "server/lsp/failure.h"

namespace graphdef {

void Worker::Run(Job& job) {
  job_ = &job;
  interrupt_ = Interrupt([&job] { return job.state == Job::State::kCancelled; });
  try {
    Take(std::move(job.snapshots));
    if (job.state == Job::State::kCancelled) return;
    job.reply = EncodeResult(job.id, job.handler(*this));
  } catch (const std::exception&) {
    job.reply = EncodeCurrentException(job.id, client_);
  }
}

void Worker::Take(std::vector<Snapshot> snapshots) {
  std::map<std::string, Copy> earlier = std::exchange(copies_, {});
  for (Snapshot& snapshot : snapshots) {
    const std::string key = UriKey(snapshot.uri);
    if (snapshot.text != nullptr) {
      copies_[key].pending = std::move(snapshot);
    } else if (auto copy = earlier.extract(key)) {
      Snapshot& pending = copy.mapped().pending;
      pending.version = snapshot.version;
      pending.edits.insert(pending.edits.end(), snapshot.edits.begin(), snapshot.edits.end());
      copies_.insert(std::move(copy));
    }
  }
}

OpenDocument& Worker::Update(Copy& copy) {
  Snapshot& pending = copy.pending;
  // The document is put back last, so that a failure never leaves one with only some of the edits.
  std::unique_ptr<OpenDocument> document = std::move(copy.document);
  if (pending.text != nullptr) {
    document = std::make_unique<OpenDocument>(
        pending.uri, 0, pending.unit, std::make_unique<Analysis>(pending.text, pending.options));
    document->set_roots(pending.roots);
  }
  if (document == nullptr) {
    throw RpcError(ErrorCode::kRequestFailed,
                   Quoted(pending.uri) + " could not be read for this request; reopen the file");
  }
  for (const TextEdit& edit : pending.edits) document->analysis().Edit(edit.span, edit.text);
  document->set_version(pending.version);
  pending.text.reset();
  pending.edits.clear();
  job_->versions[pending.uri] = pending.version;
  copy.document = std::move(document);
  return *copy.document;
}

OpenDocument& Worker::DocumentAt(std::string_view uri) {
  const auto found = copies_.find(UriKey(uri));
  if (found == copies_.end()) {
    throw RpcError(ErrorCode::kInvalidParams, Quoted(uri) + " is not open");
  }
  return Update(found->second);
}

std::vector<OpenDocument*> Worker::documents() {
  std::vector<OpenDocument*> documents;
  documents.reserve(copies_.size());
  for (auto& [key, copy] : copies_) documents.push_back(&Update(copy));
  return documents;
}

void Worker::Commit() {
  Job::State state = Job::State::kCancellable;
  job_->state.compare_exchange_strong(state, Job::State::kCommitted);
  if (state == Job::State::kCancelled) throw Interrupted();
}

void Worker::Notify(std::string_view method, Json params) {
  job_->outgoing.push_back({std::string(method), std::move(params)});
}

void Worker::NotifySerialized(std::string_view method, std::string_view params) {
  Notify(method, Json::parse(params));
}

void Worker::Request(std::string_view method, Json params,
                     std::function<void(const Json& result)> on_result) {
  job_->outgoing.push_back({std::string(method), std::move(params), true, std::move(on_result)});
}

}  // namespace graphdef
