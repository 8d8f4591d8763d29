// An in-process language server that checks every message that it sends.
#pragma once

#include <cstddef>
#include <string>

#include "protocol/message.h"
#include "server/lsp/server.h"

namespace graphdef::fuzz {

class WatchedServer {
 public:
  // Handles `message`. Aborts on an internal error, or unless a request gets exactly one reply and
  // a notification gets none.
  void Handle(Message message);

  bool Follows(const std::string& uri);

 private:
  void Receive(const std::string& body);

  Backlog backlog_;
  Server server_{backlog_, [this](const std::string& body) { Receive(body); }, [] {}};
  size_t replies_ = 0;
};

// Returns `initialize` params for a client that supports the optional LSP features that we use.
Json CapableClient();

}  // namespace graphdef::fuzz
