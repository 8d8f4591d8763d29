#include "server/lsp/router.h"

#include <algorithm>
#include <set>

#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr std::string_view kLiteralSupport = "textDocument.codeAction.codeActionLiteralSupport";
// The command that applies a code action's edits, for clients that support only commands.
constexpr std::string_view kApplyEdits = "graphdef.applyEdits";

Json ApplyEditsCommand(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  std::vector<TextEdit> edits;
  for (const Json& edit : Member(params, "edits")) {
    edits.push_back({document.SpanOf(Member(edit, "range")), StringMember(edit, "newText")});
  }
  session.ApplyEdits(document, StringMember(params, "label"), edits);
  return nullptr;
}

// Returns whether the code action kind `kind` is `outer` or a sub-kind of it: "refactor.inline" is
// within "refactor", and every kind is within "".
bool IsWithin(std::string_view kind, std::string_view outer) {
  return outer.empty() || kind == outer || (kind.starts_with(outer) && kind[outer.size()] == '.');
}

class KindFilter {
 public:
  explicit KindFilter(const Json& only) {
    if (only.is_array()) only.get_to(only_);
  }

  bool Admits(std::string_view kind) const {
    if (only_.empty()) return !IsWithin(kind, "source");
    return std::any_of(only_.begin(), only_.end(),
                       [&](const std::string& wanted) { return IsWithin(kind, wanted); });
  }
  bool AdmitsAnyWithin(std::string_view kind) const {
    return Admits(kind) || std::any_of(only_.begin(), only_.end(), [&](const std::string& wanted) {
             return IsWithin(wanted, kind);
           });
  }

 private:
  std::vector<std::string> only_;
};

Json ToCommand(const CodeAction& action, std::string_view command, Json argument) {
  return {{"title", action.title},
          {"command", command},
          {"arguments", Json::array({std::move(argument)})}};
}

Json ToLsp(const CodeAction& action, const Session& session, const OpenDocument& document,
           Json argument) {
  if (!session.client().Has(kLiteralSupport)) {
    if (action.edits.empty()) return ToCommand(action, action.command, std::move(argument));
    argument["label"] = action.title;
    argument["edits"] = document.ToTextEdits(action.edits);
    return ToCommand(action, kApplyEdits, std::move(argument));
  }
  Json result = {{"title", action.title}, {"kind", action.kind}};
  if (!action.edits.empty()) result["edit"] = session.ToWorkspaceEdit(document, action.edits);
  if (!action.command.empty()) {
    result["command"] = ToCommand(action, action.command, std::move(argument));
  }
  if (action.diagnostic) result["diagnostics"].push_back(*action.diagnostic);
  if (action.preferred && session.client().Has("textDocument.codeAction.isPreferredSupport")) {
    result["isPreferred"] = true;
  }
  return result;
}

}  // namespace

Router::Router(const ClientCapabilities& client) : client_(client) {
  OnCommand(kApplyEdits, ApplyEditsCommand);
  for (const Feature* feature : AllFeatures()) feature->install(*this);

  std::set<std::string> kinds;
  for (const auto& [kind, provider] : code_actions_) kinds.insert(kind);
  Advertise("codeActionProvider",
            client.Has(kLiteralSupport) ? Json{{"codeActionKinds", kinds}} : Json(true));
}

bool Router::IsLong(const std::string& method, const Json& params) const {
  if (method != "workspace/executeCommand") return long_handlers_.contains(method);
  return long_handlers_.contains(StringMember(params, "command"));
}

Json Router::Answer(Session& session, const std::string& method, const Json& params) const {
  if (method == "workspace/executeCommand") return ExecuteCommand(session, params);
  if (method == "textDocument/codeAction") return CodeActions(session, params);
  const auto handler = requests_.find(method);
  if (handler == requests_.end()) {
    throw RpcError(ErrorCode::kMethodNotFound, "unknown method " + Quoted(method));
  }
  return handler->second(session, params);
}

void Router::Notice(Session& session, const std::string& method, const Json& params) const {
  const auto [first, last] = notifications_.equal_range(method);
  for (auto handler = first; handler != last; ++handler) handler->second(session, params);
}

void Router::Advertise(std::string_view path, Json value) {
  std::string pointer = "/" + std::string(path);
  std::replace(pointer.begin(), pointer.end(), '.', '/');
  capabilities_[Json::json_pointer(pointer)] = std::move(value);
}

void Router::OnRequest(std::string_view method, RequestHandler handler) {
  requests_.emplace(method, std::move(handler));
}

void Router::OnNotification(std::string_view method, NotificationHandler handler) {
  notifications_.emplace(method, handler);
}

void Router::OnCommand(std::string_view command, RequestHandler handler) {
  commands_.emplace(command, std::move(handler));
  capabilities_["executeCommandProvider"]["commands"].push_back(command);
}

void Router::OnLongRequest(std::string_view method, RequestHandler handler) {
  OnRequest(method, std::move(handler));
  long_handlers_.emplace(method);
}

void Router::OnLongCommand(std::string_view command, RequestHandler handler) {
  OnCommand(command, std::move(handler));
  long_handlers_.emplace(command);
}

void Router::OnCodeActions(std::string_view kind, CodeActionProvider provider) {
  code_actions_.emplace(kind, provider);
}

Json Router::ExecuteCommand(Session& session, const Json& params) const {
  const std::string& command = StringMember(params, "command");
  const auto handler = commands_.find(command);
  if (handler == commands_.end()) {
    throw RpcError(ErrorCode::kInvalidParams, "unknown command " + Quoted(command));
  }
  const Json& arguments = Member(params, "arguments");
  if (!arguments.is_array() || arguments.empty()) return handler->second(session, nullptr);

  const Json& argument = arguments.front();
  const Json& version = Member(argument, "textDocument.version");
  if (version.is_number() && version != session.DocumentOf(argument).version()) {
    throw RpcError(ErrorCode::kContentModified,
                   "the text has changed since this command was offered");
  }
  return handler->second(session, argument);
}

Json Router::CodeActions(Session& session, const Json& params) const {
  OpenDocument& document = session.DocumentOf(params);
  const Span range = document.SpanOf(Member(params, "range"));
  const KindFilter filter(Member(params, "context.only"));
  const Json argument = {
      {"textDocument", {{"uri", document.uri()}, {"version", document.version()}}},
      {"range", document.ToRange(range)},
      {"position", document.ToPosition(range.begin)}};

  Json actions = Json::array();
  for (const auto& [kind, provider] : code_actions_) {
    if (!filter.AdmitsAnyWithin(kind)) continue;
    for (const CodeAction& action : provider(session, document, range)) {
      if (filter.Admits(action.kind)) actions.push_back(ToLsp(action, session, document, argument));
    }
  }
  return actions;
}

}  // namespace graphdef
