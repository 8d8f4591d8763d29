// The refactors as commands, and as code actions where they need no further input.
#include <nlohmann/json.hpp>

#include "core/function_item/bindings.h"
#include "core/function_item/function_body.h"
#include "core/function_item/function_item.h"
#include "core/names/lookup.h"
#include "core/refactor/bypass.h"
#include "core/refactor/extract.h"
#include "core/refactor/fix_ref_ops.h"
#include "core/refactor/remove_outputs.h"
#include "core/refactor/rename.h"
#include "core/refactor/replace_input.h"
#include "core/refactor/sort.h"
#include "core/refactor/strip.h"
#include "core/refactor/swap_body.h"
#include "core/text/quote.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

using refactor::Refactoring;

// A command's argument. That of a code action has a `position` in place of names.
struct Request {
  const OpenDocument& document;
  const Json& params;

  const Analysis& analysis() const { return document.analysis(); }
  bool Has(std::string_view key) const { return !Member(params, key).is_null(); }
  std::string String(std::string_view key) const { return StringMember(params, key); }
  std::string OptionalString(std::string_view key) const { return Has(key) ? String(key) : ""; }
  std::vector<std::string> Strings(std::string_view key) const {
    return Has(key) ? Member(params, key).get<std::vector<std::string>>()
                    : std::vector<std::string>();
  }

  const Block& block() const { return analysis().document().BlockAt(document.Cursor(params)); }

  const Graph& graph() const {
    const Model& model = analysis().model();
    const Scope* scope = Has("position") ? model.ScopeOf(*block().after) : nullptr;
    const Graph* graph = scope != nullptr ? scope->graph : model.main_graph();
    if (graph == nullptr) throw InputError("the file holds no TensorFlow graph");
    return *graph;
  }
  const Scope& scope() const { return refactor::ScopeNamed(graph(), OptionalString("function")); }
  const Function& function() const { return FunctionNamed(graph(), String("function")); }

  const Node& node_at_cursor() const {
    const Node* node = analysis().model().NodeOf(block());
    if (node == nullptr) throw InputError("the cursor is not in a node");
    return *node;
  }
};

Refactoring RenameScope(const Request& request) {
  return refactor::RenameScope(request.analysis(), request.scope(), request.String("from"),
                               request.String("to"));
}

Refactoring Extract(const Request& request) {
  std::vector<std::string> outputs = request.Strings("outputs");
  if (outputs.empty() && request.Has("position")) {
    outputs.emplace_back(request.node_at_cursor().name());
  }
  return refactor::Extract(
      request.analysis(), request.graph(),
      {request.Strings("inputs"), outputs, Member(request.params, "keepInitializers") == true});
}

Refactoring Bypass(const Request& request) {
  if (request.Has("pattern")) {
    const bool everywhere = request.OptionalString("function").empty();
    return refactor::BypassMatches(
        request.analysis(), everywhere ? ScopesOf(request.graph()) : std::vector{&request.scope()},
        Pattern(request.String("pattern")));
  }
  std::vector<const Node*> nodes;
  for (const std::string& name : request.Strings("nodes")) {
    nodes.push_back(&refactor::NodeNamed(request.scope(), name));
  }
  if (nodes.empty()) nodes.push_back(&request.node_at_cursor());
  return refactor::Bypass(request.analysis(), nodes);
}

Refactoring Strip(const Request& request) {
  return refactor::Strip(request.analysis(), request.graph(), request.Strings("what"),
                         request.Strings("outputs"));
}

template <size_t kItem>
Refactoring StripOne(const Request& request) {
  return refactor::Strip(request.analysis(), request.graph(),
                         {std::string(refactor::kStrippable[kItem])}, {});
}

Refactoring Sort(const Request& request) {
  return refactor::Sort(request.analysis(), request.graph());
}

Refactoring FixRefOps(const Request& request) {
  return refactor::FixRefOps(request.analysis(), request.graph());
}

Refactoring ReplaceInput(const Request& request) {
  return refactor::ReplaceInput(request.analysis(), request.function(), request.String("input"),
                                request.String("value"));
}

std::optional<ScopedName> OutputAt(const Model& model, Offset offset) {
  const std::optional<WrittenName> written = WrittenNameAt(model, offset);
  if (!written || written->name.kind != NameKind::kResult) return std::nullopt;
  return written->name;
}

Refactoring RemoveOutputs(const Request& request) {
  const Analysis& analysis = request.analysis();
  if (request.Has("function")) {
    return refactor::RemoveOutputs(analysis, request.function(), request.Strings("outputs"));
  }
  const auto output = OutputAt(analysis.model(), request.document.Cursor(request.params));
  if (!output) throw InputError("the cursor is not on a function's output");
  return refactor::RemoveOutputs(analysis, *output->scope->function, {output->text});
}

Refactoring SwapBody(const Request& request) {
  return refactor::SwapBody(request.analysis(), request.function(), request.String("body"));
}

Json Execute(Refactoring (*run)(const Request&), Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Refactoring result = run({document, params});
  if (!result.edits.empty()) session.ApplyEdits(document, "Refactor the graph", result.edits);
  if (!result.notes.empty()) session.ShowMessage(MessageType::kInfo, Joined(result.notes, "; "));
  return {{"notes", result.notes}};
}

template <Refactoring (*kRefactor)(const Request&)>
Json Run(Session& session, const Json& params) {
  return Execute(kRefactor, session, params);
}

Json FunctionBody(Session& session, const Json& params) {
  const Request request{session.DocumentOf(params), params};
  Arena arena;
  const Instantiation instantiation(
      request.function(), ParseBindings(request.function(), request.Strings("attrs"), arena));
  return {{"text", FunctionBodyText(instantiation)}};
}

CodeAction Action(std::string title, std::string kind, std::string_view command) {
  CodeAction action;
  action.title = std::move(title);
  action.kind = std::move(kind);
  action.command = std::string("graphdef.edit.").append(command);
  return action;
}

std::vector<CodeAction> ActionsAtCursor(Session& /*session*/, OpenDocument& document, Span range) {
  const Model& model = document.analysis().model();
  std::vector<CodeAction> actions;
  const Node* node = model.NodeOf(model.document().BlockAt(range.begin));
  if (node == nullptr) {
    if (const auto output = OutputAt(model, range.begin)) {
      actions.push_back(
          Action("Remove the output " + Quoted(output->text), "refactor.rewrite", "removeOutputs"));
    }
    return actions;
  }
  if (node->damaged) return actions;
  const std::string name = Quoted(node->name());
  if (node->input_count > 0 && node->inputs().front().is_data() &&
      node->type->flow == FlowRole::kNone) {
    actions.push_back(Action("Bypass " + name, "refactor.inline", "bypass"));
  }
  if (node->scope->function != nullptr) return actions;
  actions.push_back(Action("Keep only what " + name + " needs", "refactor.extract", "extract"));
  if (refactor::IsRefOpWithoutVariable(*node)) {
    actions.push_back(Action("Mend the ref ops of this frozen graph (results may change)",
                             "refactor.rewrite", "mendRefOps"));
  }
  return actions;
}

std::vector<CodeAction> SourceActions(Session& /*session*/, OpenDocument& document,
                                      Span /*range*/) {
  if (document.analysis().model().main_graph() == nullptr) return {};
  std::vector<CodeAction> actions = {
      Action("Sort nodes, producers first", "source.graphdef.sort", "sort")};
  for (const std::string_view item : refactor::kStrippable) {
    const std::string command = std::string("strip.").append(item);
    actions.push_back(
        Action(std::string("Strip ").append(item), "source.graphdef." + command, command));
  }
  return actions;
}

// A code action passes no arguments, so each needs a command of its own.
template <size_t... kItems>
void InstallStripActions(Registry& registry, std::index_sequence<kItems...> /*items*/) {
  (registry.OnCommand(std::string("graphdef.edit.strip.").append(refactor::kStrippable[kItems]),
                      Run<StripOne<kItems>>),
   ...);
}

void InstallRefactors(Registry& registry) {
  registry.OnCommand("graphdef.edit.renameScope", Run<RenameScope>);
  registry.OnCommand("graphdef.edit.extract", Run<Extract>);
  registry.OnCommand("graphdef.edit.bypass", Run<Bypass>);
  registry.OnCommand("graphdef.edit.strip", Run<Strip>);
  registry.OnCommand("graphdef.edit.sort", Run<Sort>);
  registry.OnCommand("graphdef.edit.mendRefOps", Run<FixRefOps>);
  registry.OnCommand("graphdef.edit.replaceInput", Run<ReplaceInput>);
  registry.OnCommand("graphdef.edit.removeOutputs", Run<RemoveOutputs>);
  registry.OnCommand("graphdef.edit.swapBody", Run<SwapBody>);
  registry.OnCommand("graphdef.functionBody", FunctionBody);
  InstallStripActions(registry, std::make_index_sequence<refactor::kStrippable.size()>());
  if (!registry.client().Has("workspace.applyEdit")) return;
  registry.OnCodeActions("refactor", ActionsAtCursor);
  registry.OnCodeActions("source.graphdef", SourceActions);
}

}  // namespace

extern const Feature kRefactors{InstallRefactors};

}  // namespace graphdef::features
