#include "tests/fuzz/watched_server.h"

#include <algorithm>

#include "tests/fuzz/checks.h"

namespace graphdef::fuzz {

void WatchedServer::Handle(Message message) {
  const bool is_answered = message.kind == Message::kRequest || message.kind == Message::kInvalid;
  replies_ = 0;
  backlog_.Add(message);
  server_.Handle(message);
  backlog_.Remove(message);
  server_.FinishLongRequests();
  server_.CatchUp();
  Require(replies_ == static_cast<size_t>(is_answered), "a request has one reply");
}

bool WatchedServer::Follows(const std::string& uri) {
  return std::ranges::any_of(server_.documents(),
                             [&](const OpenDocument* document) { return document->uri() == uri; });
}

void WatchedServer::Receive(const std::string& body) {
  const Json message = Json::parse(body);
  if (message.contains("method")) {
    const bool is_shown = message["method"] == "window/showMessage";
    Require(
        !is_shown ||
            !StringMember(message["params"], "message").starts_with("graphdef-ls could not check"),
        "no check throws", body);
    return;
  }
  ++replies_;
  Require(Member(message, "error.code") != static_cast<int>(ErrorCode::kInternalError),
          "no request ends in an internal error", body);
}

Json CapableClient() {
  return Json::parse(R"({"capabilities": {
      "workspace": {"applyEdit": true, "configuration": true},
      "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": true}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        "publishDiagnostics": {"relatedInformation": true},
        "rename": {"prepareSupport": true},
        "codeAction": {"codeActionLiteralSupport": {}}}}})");
}

}  // namespace graphdef::fuzz
