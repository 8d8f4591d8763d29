// What has been read but not yet handled. The reader thread and the event loop share it.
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
  // A cancellation takes effect here, ahead of the messages before it.
  void Add(const Message& message);
  void Remove(const Message& message);

  bool empty() const { return size_ == 0; }
  bool IsCancelled(const Json& id) const;

 private:
  std::atomic<size_t> size_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, bool> cancelled_;  // for each unanswered request, by its id as JSON
};

}  // namespace graphdef
