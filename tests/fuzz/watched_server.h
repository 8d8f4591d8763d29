// A language server without stdio, whose every message is checked.
#pragma once

#include <cstddef>
#include <string>

#include "protocol/message.h"
#include "server/lsp/server.h"

namespace graphdef::fuzz {

class WatchedServer {
 public:
  // Requires one reply for a request, none for a notification, and no internal failure.
  void Handle(Message message);

  bool Follows(const std::string& uri);

 private:
  void Receive(const std::string& body);

  Backlog backlog_;
  Server server_{backlog_, [this](const std::string& body) { Receive(body); }};
  size_t replies_ = 0;
};

// The params of `initialize` from a client that can do everything.
Json CapableClient();

}  // namespace graphdef::fuzz
