// Fuzzes editor features, such as hover, completion and refactors, at positions marked in the
// input.
#include <algorithm>
#include <vector>

#include "tests/fuzz/checks.h"
#include "tests/fuzz/requests.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/watched_server.h"

namespace graphdef::fuzz {
namespace {

constexpr size_t kMostRequests = 8;

Json PositionAtEnd(const std::string& text) {
  return {{"line", std::count(text.begin(), text.end(), '\n')},
          {"character", text.size() - (text.rfind('\n') + 1)}};
}

}  // namespace

const Grammar kGrammar = Grammar::kGraphWithCursors;

void Try(const std::string& input) {
  std::string text;
  std::vector<Message> requests;
  for (size_t at = 0; at < input.size(); ++at) {
    if (input[at] != kCursorMark || at + 1 == input.size()) {
      text += input[at];
    } else if (const auto pick = static_cast<unsigned char>(input[++at]);
               requests.size() < kMostRequests) {
      const Json request = RequestAt(pick, PositionAtEnd(text));
      requests.push_back({.kind = Message::kRequest,
                          .id = at,
                          .method = request["method"],
                          .params = request["params"]});
    }
  }
  // Editors send only valid UTF-8. The round trip through JSON replaces any invalid bytes.
  const Json opened = Json::parse(Serialize({{"textDocument", {{"uri", kUri}, {"text", text}}}}));

  WatchedServer server;
  server.Handle(
      {.kind = Message::kRequest, .id = 0, .method = "initialize", .params = CapableClient()});
  server.Handle(
      {.kind = Message::kNotification, .method = "textDocument/didOpen", .params = opened});
  Require(server.Follows(kUri), "any text can be opened");
  for (Message& request : requests) server.Handle(std::move(request));
}

}  // namespace graphdef::fuzz
