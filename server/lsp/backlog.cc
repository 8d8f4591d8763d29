#include "server/lsp/backlog.h"

#include "protocol/message.h"

namespace graphdef {

void Backlog::Add(const Message& message) {
  ++size_;
  const std::scoped_lock lock(mutex_);
  if (message.kind == Message::kRequest) {
    cancelled_[Serialize(message.id)] = false;
  } else if (message.method == "$/cancelRequest") {
    const auto request = cancelled_.find(Serialize(Member(message.params, "id")));
    if (request != cancelled_.end()) request->second = true;
  }
}

void Backlog::Remove(const Message& message) {
  --size_;
  if (message.kind != Message::kRequest) return;
  const std::scoped_lock lock(mutex_);
  cancelled_.erase(Serialize(message.id));
}

bool Backlog::IsCancelled(const Json& id) const {
  const std::scoped_lock lock(mutex_);
  const auto request = cancelled_.find(Serialize(id));
  return request != cancelled_.end() && request->second;
}

}  // namespace graphdef
