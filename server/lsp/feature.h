// A feature is one file, server/lsp/features/NAME.cc, that defines `features::kName`. The build
// lists them. Handlers run on one thread, in the order of the client's messages. Those registered
// as long run on a second thread, also in order, on copies of the documents: see worker.h.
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
// An exception from a handler becomes the error reply: an RpcError as it is, an InputError as
// "request failed" with its message, Interrupted as "cancelled", and a JSON exception as "invalid
// params".
#pragma once

#include <functional>
#include <memory>
#include <set>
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

// Returns the unit of the columns in positions: bytes if the client offers UTF-8.
ColumnUnit ColumnUnitOf(const ClientCapabilities& client);

// The handlers' interface to the server: the open documents, and the connection to the client.
class Session {
 public:
  virtual const ClientCapabilities& client() const = 0;

  // Both throw RpcError if the document is not open.
  virtual OpenDocument& DocumentAt(std::string_view uri) = 0;
  OpenDocument& DocumentOf(const Json& params) {
    return DocumentAt(StringMember(params, "textDocument.uri"));
  }
  virtual std::vector<OpenDocument*> documents() = 0;  // sorted by URI
  virtual std::vector<std::string> folder_uris() = 0;  // the folders of the workspace

  // Fires when the client cancels the request that is being handled.
  virtual const Interrupt& interrupt() const = 0;
  // Call this before a step that cannot be taken back, such as writing a file. It throws
  // Interrupted if the request has been cancelled, and makes a later cancellation come too late.
  virtual void Commit() = 0;

  virtual void Notify(std::string_view method, Json params) = 0;
  virtual void NotifySerialized(std::string_view method, std::string_view params) = 0;
  // Sends a request to the client. `on_result` is called with the result, or with null on an error.
  virtual void Request(std::string_view method, Json params,
                       std::function<void(const Json& result)> on_result) = 0;

  void ShowMessage(MessageType type, std::string_view text);
  // Tells the user, once for each document, that an answer holds only the first `limit` of `what`.
  void ReportLimit(const OpenDocument& document, size_t limit, std::string_view what);
  // Converts `edits` to an LSP WorkspaceEdit, which includes the document's version if the client
  // supports `documentChanges`.
  Json ToWorkspaceEdit(const OpenDocument& document, std::span<const TextEdit> edits) const;
  // Asks the client to make the edits. Throws RpcError if it lacks `workspace/applyEdit`.
  void ApplyEdits(const OpenDocument& document, std::string_view label,
                  std::span<const TextEdit> edits);

 protected:
  ~Session() = default;

 private:
  std::set<std::string> reported_limits_;
};

// An LSP code action. Editors request these on every cursor move, so put costly work in `command`
// rather than computing `edits`.
struct CodeAction {
  std::string title;
  std::string kind;  // such as "refactor.inline"
  std::vector<TextEdit> edits;
  // An optional command that runs after `edits`, with one argument: {textDocument: {uri, version},
  // range, position}. `range` is that of the code action request, and `position` is its start.
  std::string command;
  std::shared_ptr<const Json> diagnostic;  // the diagnostic that this action fixes
  bool preferred = false;
};

using RequestHandler = std::function<Json(Session& session, const Json& params)>;
using NotificationHandler = void (*)(Session& session, const Json& params);
using CodeActionProvider = std::vector<CodeAction> (*)(Session& session, OpenDocument& document,
                                                       Span range);

// Features register their handlers and capabilities here, while the server handles `initialize`.
class Registry {
 public:
  virtual const ClientCapabilities& client() const = 0;

  // Sets a member of the server's capabilities; the path may be dotted.
  virtual void Advertise(std::string_view path, Json value) = 0;
  virtual void OnRequest(std::string_view method, RequestHandler handler) = 0;
  virtual void OnNotification(std::string_view method, NotificationHandler handler) = 0;
  // Registers a `workspace/executeCommand` handler. Its `params` is the command's first argument.
  virtual void OnCommand(std::string_view command, RequestHandler handler) = 0;
  // The same two, for a handler whose time grows with the size of a file. It must share no mutable
  // state with other handlers. What it sends to the client is held back until it returns, and is
  // dropped if the request is cancelled.
  virtual void OnLongRequest(std::string_view method, RequestHandler handler) = 0;
  virtual void OnLongCommand(std::string_view command, RequestHandler handler) = 0;
  // Registers a provider of code actions. `kind` is the kind of all its actions, or a prefix such
  // as "refactor". Providers of "source" actions run only when the client asks for their kind.
  virtual void OnCodeActions(std::string_view kind, CodeActionProvider provider) = 0;

 protected:
  ~Registry() = default;
};

struct Feature {
  void (*install)(Registry& registry) = nullptr;
};

std::span<const Feature* const> AllFeatures();

}  // namespace graphdef
