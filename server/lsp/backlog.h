// Tracks the messages that have been read but not yet handled. The reader thread and the event loop
// share it.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "protocol/json.h"

namespace graphdef {

struct Message;

class Backlog {
 public:
  // Records a message that was just read. A `$/cancelRequest` takes effect at once, without waiting
  // for the messages queued before it.
  void Add(const Message& message);
  void Remove(const Message& message);

  bool empty() const { return size_ == 0; }
  bool IsCancelled(const Json& id) const;

 private:
  std::atomic<size_t> size_ = 0;
  mutable std::mutex mutex_;
  // Whether each unanswered request is cancelled, keyed by its serialized id.
  std::map<std::string, bool> cancelled_;
};

}  // namespace graphdef
