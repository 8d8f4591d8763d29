// The declared refactors as commands and code actions. The declarations also go to the client, in
// the capability `experimental.refactors`, so that it can ask the user for the arguments.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/document/unfolding.h"
#include "core/function_item/bindings.h"
#include "core/function_item/function_body.h"
#include "core/function_item/function_item.h"
#include "core/refactor/declaration.h"
#include "core/rewrite/unified_diff.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/io/graph_file.h"
#include "server/lsp/binary_view.h"
#include "server/lsp/editor_wording.h"
#include "server/lsp/feature.h"
#include "server/lsp/refactor_command.h"
#include "server/lsp/refactor_output.h"

namespace graphdef {
namespace refactor {

NLOHMANN_JSON_SERIALIZE_ENUM(Result, {{Result::kEdits, "edits"},
                                      {Result::kFile, "file"},
                                      {Result::kFolder, "folder"}})

}  // namespace refactor

namespace features {
namespace {

using refactor::Declaration;
using refactor::ValueType;

// A request without arguments, on the graph at `position` if there is one, else on the main graph.
refactor::Request RefactorRequest(const OpenDocument& document, const Json& params) {
  const Model& model = document.analysis().model();
  std::optional<Offset> cursor;
  if (!Member(params, "position").is_null()) cursor = document.Cursor(params);
  const Scope* scope = cursor ? model.ScopeOf(*model.document().BlockAt(*cursor).after) : nullptr;
  const Graph* graph = scope != nullptr ? scope->graph : model.main_graph();
  if (graph == nullptr) throw InputError("the file holds no TensorFlow graph");
  return {document.analysis(), *graph, cursor};
}

// Reads the file that a graph argument of the form {uri} names.
GraphFile ReadGraphArgument(const Json& value) {
  const std::string& uri = StringMember(value, "uri");
  const std::optional<std::string> path = PathOfUri(FileUriOf(uri));
  if (!path || !StampOf(*path).is_regular) {
    throw InputError(AboutFile(path.value_or(uri), "there is no such file"));
  }
  return ReadGraphFile(*path, {});
}

// Throws if the value has the wrong type, or if it is a text that is `required` and missing.
void DecodeArgument(const refactor::Parameter& parameter, bool required, const Json& params,
                    refactor::Request& request) {
  const Json& value = Member(params, parameter.key);
  switch (parameter.type) {
    case ValueType::kGraph:
      if (value.is_object()) {
        GraphFile file = ReadGraphArgument(value);
        request.arguments[parameter.key] = {std::move(file.text)};
        request.binaries[parameter.key] = std::move(file.binary);
        return;
      }
      [[fallthrough]];
    case ValueType::kText:
      if (value.is_null() && !required) return;
      request.arguments[parameter.key] = {StringMember(params, parameter.key)};
      return;
    case ValueType::kList:
    case ValueType::kChoices:
      if (!value.is_null()) value.get_to(request.arguments[parameter.key]);
      return;
    case ValueType::kFlag:
      if (value == true) request.arguments.try_emplace(parameter.key);
      return;
    case ValueType::kChoice:
      std::vector<std::string> names;
      for (const auto& choice : parameter.choices) names.emplace_back(choice.name);
      const std::string name =
          value.is_null() ? names.front() : StringMember(params, parameter.key);
      if (std::ranges::count(names, name) == 0) {
        throw RpcError(ErrorCode::kInvalidParams,
                       fmt::format("`{}` must be one of {}", parameter.key, Joined(names)));
      }
      request.arguments[parameter.key] = {name};
  }
}

void ApplyRefactoring(Session& session, const OpenDocument& document,
                      const refactor::Refactoring& result) {
  if (!result.edits.empty()) session.ApplyEdits(document, "Refactor the graph", result.edits);
  if (!result.notes.empty()) session.ShowMessage(MessageType::kInfo, Joined(result.notes, "; "));
}

// Shows the refactoring's warnings, and applies it only if the user then chooses to.
void ApplyIfConfirmed(Session& session, const OpenDocument& document,
                      refactor::Refactoring result) {
  const Json question = {{"type", static_cast<int>(MessageType::kWarning)},
                         {"message", ForEditor(Joined(result.warnings, "; "), session.client())},
                         {"actions", {{{"title", "Apply"}}, {{"title", "Cancel"}}}}};
  session.Request("window/showMessageRequest", question,
                  [&session, uri = document.uri(), version = document.version(),
                   result = std::move(result)](const Json& answer) {
                    if (Member(answer, "title") != "Apply") return;
                    const OpenDocument& now = session.DocumentAt(uri);
                    if (now.version() == version) return ApplyRefactoring(session, now, result);
                    session.ShowMessage(MessageType::kWarning,
                                        "The refactor was not applied, because the text has "
                                        "changed since it was prepared. Run it again.");
                  });
}

// The answer to a client that applies the edits, or only shows them, and reports the notes itself.
Json Unapplied(const OpenDocument& document, const refactor::Refactoring& result,
               const Json& params) {
  Json answer = {{"notes", result.notes}, {"warnings", result.warnings}};
  if (Member(params, "diff") == true) {
    const std::string name = document.uri().substr(document.uri().rfind('/') + 1);
    answer["diff"] = UnifiedDiff(document.analysis().document().Text(), result.edits, name);
  } else {
    answer["edits"] = document.ToTextEdits(result.edits);
  }
  return answer;
}

Json ExecuteRefactor(const Declaration& declaration, Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  refactor::Request request = RefactorRequest(document, params);
  const bool is_code_action = request.cursor && declaration.action_title != nullptr;
  for (const auto& parameter : declaration.parameters) {
    DecodeArgument(parameter, parameter.required && !is_code_action, params, request);
  }
  const bool has_output = HasOutput(declaration, params);
  if (declaration.HasParameter(refactor::kCheckpointKey)) {
    request.checkpoint =
        CheckpointOfDocument(document, request.Text(refactor::kCheckpointKey), params);
  }
  request.force = Member(params, "force") == true;
  refactor::Refactoring result;
  try {
    result = refactor::Perform(declaration, request);
  } catch (const refactor::UnsafeEdit& unsafe) {
    throw RpcError(ErrorCode::kRequestFailed, ForEditor(unsafe.what(), session.client()),
                   "canForce");
  }
  if (Member(params, "apply") == false || Member(params, "diff") == true) {
    // Session::ShowMessage would do this, but the client shows them itself.
    for (auto* messages : {&result.notes, &result.warnings}) {
      for (std::string& message : *messages) message = ForEditor(message, session.client());
    }
  }
  if (has_output)
    return WriteRefactoring(declaration, session, document, params, std::move(result));
  UnfoldForEditor(document, result);
  if (Member(params, "apply") == false || Member(params, "diff") == true) {
    return Unapplied(document, result, params);
  }
  if (result.warnings.empty()) {
    ApplyRefactoring(session, document, result);
    return {{"notes", result.notes}};
  }
  ApplyIfConfirmed(session, document, result);
  return {{"notes", Json::array()}, {"warnings", result.warnings}};
}

Json FunctionBody(Session& session, const Json& params) {
  refactor::Request request = RefactorRequest(session.DocumentOf(params), params);
  DecodeArgument(refactor::kFunctionParameter, true, params, request);
  DecodeArgument({.key = "attrs", .type = ValueType::kList}, false, params, request);
  Arena arena;
  const Instantiation instantiation(
      request.function(), ParseBindings(request.function(), request.List("attrs"), arena));
  return {{"text", Unfold(FunctionBodyText(instantiation), request.analysis.document().binary())}};
}

std::vector<CodeAction> ActionsAtCursor(Session& /*session*/, OpenDocument& document, Span range) {
  std::vector<CodeAction> actions;
  for (const Declaration* declaration : AllRefactors()) {
    if (declaration->action_title == nullptr) continue;
    std::string title = declaration->action_title(document.analysis().model(), range.begin);
    if (title.empty()) continue;
    actions.push_back({.title = std::move(title),
                       .kind = std::string(declaration->action_kind),
                       .command = RefactorCommand(declaration->name)});
  }
  return actions;
}

// The parameter whose choices each get a source action, or null.
const refactor::Parameter* SourceActionChoices(const Declaration& declaration) {
  if (declaration.source_action.empty()) return nullptr;
  const auto found =
      std::ranges::find(declaration.parameters, ValueType::kChoices, &refactor::Parameter::type);
  return found == declaration.parameters.end() ? nullptr : &*found;
}

std::vector<CodeAction> SourceActions(Session& /*session*/, OpenDocument& document,
                                      Span /*range*/) {
  if (document.analysis().model().main_graph() == nullptr) return {};
  std::vector<CodeAction> actions;
  for (const Declaration* declaration : AllRefactors()) {
    if (declaration->source_action.empty()) continue;
    const CodeAction action{.title = std::string(declaration->source_action),
                            .kind = std::string("source.graphdef.").append(declaration->name),
                            .command = RefactorCommand(declaration->name)};
    const refactor::Parameter* parameter = SourceActionChoices(*declaration);
    if (parameter == nullptr) {
      actions.push_back(action);
      continue;
    }
    for (const auto& choice : parameter->choices) {
      actions.push_back({.title = fmt::format("{} {}", action.title, choice.name),
                         .kind = fmt::format("{}.{}", action.kind, choice.name),
                         .command = RefactorCommand(declaration->name, choice.name)});
    }
  }
  return actions;
}

// A code action passes no arguments, so each choice that is a source action has its own command.
void InstallChoiceCommands(const Declaration& declaration, Registry& registry) {
  const refactor::Parameter* parameter = SourceActionChoices(declaration);
  if (parameter == nullptr) return;
  for (const auto& choice : parameter->choices) {
    registry.OnLongCommand(
        RefactorCommand(declaration.name, choice.name),
        [&declaration, parameter, &choice](Session& session, const Json& params) {
          Json chosen = params;
          chosen[parameter->key] = Json::array({choice.name});
          return ExecuteRefactor(declaration, session, chosen);
        });
  }
}

// Registers the refactor's commands, and returns its entry in the capability.
Json InstallRefactor(const Declaration& declaration, Registry& registry) {
  const RequestHandler execute = [&declaration](Session& session, const Json& params) {
    return ExecuteRefactor(declaration, session, params);
  };
  std::vector<std::string> commands = {RefactorCommand(declaration.name)};
  for (const std::string_view name : declaration.old_names)
    commands.push_back(RefactorCommand(name));
  for (const std::string& command : commands) registry.OnLongCommand(command, execute);
  InstallChoiceCommands(declaration, registry);

  Json parameters = Json::array();
  for (const auto& each : declaration.parameters) parameters.push_back(DescribeParameter(each));
  return {{"name", declaration.name},     {"oldNames", declaration.old_names},
          {"commands", commands},         {"summary", declaration.summary},
          {"result", declaration.result}, {"parameters", parameters}};
}

void InstallRefactors(Registry& registry) {
  Json refactors = Json::array();
  for (const Declaration* each : AllRefactors())
    refactors.push_back(InstallRefactor(*each, registry));
  registry.Advertise("experimental.refactors", std::move(refactors));
  registry.OnCommand("graphdef.functionBody", FunctionBody);
  if (!registry.client().Has("workspace.applyEdit")) return;
  registry.OnCodeActions("refactor", ActionsAtCursor);
  registry.OnCodeActions("source.graphdef", SourceActions);
}

}  // namespace

extern const Feature kRefactors{InstallRefactors};

}  // namespace features
}  // namespace graphdef
