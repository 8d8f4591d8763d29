// A feature is one file, server/lsp/features/NAME.cc, that defines `features::kName`. The build
// lists them. All handlers run on one thread, in the order of the client's messages.
//
//   Json Fold(Session& session, const Json& params) {
//     const OpenDocument& document = session.DocumentOf(params);
//     ...
//   }
//   void InstallFolding(Registry& registry) {
//     registry.Advertise("foldingRangeProvider", true);
//     registry.OnRequest("textDocument/foldingRange", Fold);
//   }
//   extern const Feature kFolding{InstallFolding};
//
// What a handler throws becomes the reply: an RpcError as it is, an InputError as "request
// failed" with its message, Interrupted as "cancelled", and nlohmann's as "invalid params".
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/interrupt.h"
#include "core/text/span.h"
#include "protocol/capabilities.h"
#include "protocol/error.h"
#include "protocol/json.h"
#include "server/lsp/open_document.h"

namespace graphdef {

enum class MessageType : int { kError = 1, kWarning, kInfo };

// What a handler can reach.
class Session {
 public:
  virtual const ClientCapabilities& client() const = 0;

  // Both throw RpcError if the document is not open.
  virtual OpenDocument& DocumentAt(std::string_view uri) = 0;
  OpenDocument& DocumentOf(const Json& params) {
    return DocumentAt(StringMember(params, "textDocument.uri"));
  }
  virtual std::vector<OpenDocument*> documents() = 0;  // sorted by URI

  // Fires when the client cancels the request that is being handled.
  virtual const Interrupt& interrupt() const = 0;

  virtual void Notify(std::string_view method, Json params) = 0;
  // `on_result` runs when the client answers; it gets null for an error.
  virtual void Request(std::string_view method, Json params,
                       std::function<void(const Json& result)> on_result) = 0;

  void ShowMessage(MessageType type, std::string_view text);
  // With the document's version, if the client takes `documentChanges`.
  Json ToWorkspaceEdit(const OpenDocument& document, std::span<const TextEdit> edits) const;
  // Asks the client to make the edits. Throws RpcError if it lacks `workspace/applyEdit`.
  void ApplyEdits(const OpenDocument& document, std::string_view label,
                  std::span<const TextEdit> edits);

 protected:
  ~Session() = default;
};

// Editors ask for these on every move of the cursor, so leave costly work to a command.
struct CodeAction {
  std::string title;
  std::string kind;  // such as "refactor.inline"
  std::vector<TextEdit> edits;
  // Runs after `edits`, with one argument: {textDocument: {uri, version}, range, position}.
  // The range is the one that was asked about, and the position is its start.
  std::string command;
  std::shared_ptr<const Json> diagnostic;  // the one that it mends
  bool preferred = false;
};

using RequestHandler = Json (*)(Session& session, const Json& params);
using NotificationHandler = void (*)(Session& session, const Json& params);
using CodeActionProvider = std::vector<CodeAction> (*)(Session& session, OpenDocument& document,
                                                       Span range);

// What features add to the server. It is filled while `initialize` is answered.
class Registry {
 public:
  virtual const ClientCapabilities& client() const = 0;

  // Sets a member of the server's capabilities; the path may be dotted.
  virtual void Advertise(std::string_view path, Json value) = 0;
  virtual void OnRequest(std::string_view method, RequestHandler handler) = 0;
  virtual void OnNotification(std::string_view method, NotificationHandler handler) = 0;
  // For `workspace/executeCommand`. The handler's `params` is the command's first argument.
  virtual void OnCommand(std::string_view command, RequestHandler handler) = 0;
  // `kind` is the kind of all the provider's actions, or a prefix of them: "refactor". Those
  // under "source" run only when the client asks for their kind.
  virtual void OnCodeActions(std::string_view kind, CodeActionProvider provider) = 0;

 protected:
  ~Registry() = default;
};

struct Feature {
  void (*install)(Registry& registry) = nullptr;
};

std::span<const Feature* const> AllFeatures();

}  // namespace graphdef
