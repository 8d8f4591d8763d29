#include "core/refactor/freeze.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/graph/fetches.h"
#include "core/graph/name_syntax.h"
#include "core/graph/outputs.h"
#include "core/graph/resources.h"
#include "core/names/name_sites.h"
#include "core/refactor/freeze_endpoints.h"
#include "core/refactor/freeze_handles.h"
#include "core/refactor/freeze_variables.h"
#include "core/refactor/inline.h"
#include "core/refactor/optimize/passes.h"
#include "core/rewrite/copy_field.h"
#include "core/rewrite/surroundings.h"
#include "core/schema/release.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Returns the fields of the GraphDef as a file of their own.
std::string GraphDefText(const Graph& graph) {
  const Document& document = graph.scope.model->document();
  const Container& container = *graph.scope.container;
  std::string text = document.Text();
  if (container.opener == nullptr) return text;
  const WrittenMessage written = WrittenAt(document, container);
  const std::string indent = std::string(IndentBefore(text, written.begin).value_or("")) + "  ";
  const std::string_view fields =
      std::string_view(text).substr(written.value.begin + 1, written.value.size() - 2);
  std::string result = Reindented(fields, indent, "", document.line_end());
  result.erase(result.find_last_not_of(" \t\r\n") + 1);
  return result.erase(0, result.find_first_not_of(" \t\r\n")).append(document.line_end());
}

// Returns the ops that only the meta graph declares. Without their signatures, the edges in a
// function cannot be followed.
std::set<std::string> DeclaredOpsInUse(const Graph& graph) {
  std::set<std::string> ops;
  for (const Scope* scope : ScopesOf(graph)) {
    for (const Node* node : scope->nodes) {
      if (node->type->origin == OpOrigin::kDeclaredInFile) ops.emplace(node->op());
    }
  }
  return ops;
}

// Starts a file without the signatures, the saver and the collections, which would keep their
// nodes.
void StartBareGraph(const Graph& graph, GraphEditor& editor) {
  if (DeclaredOpsInUse(graph).empty()) {
    return editor.StartNewFile(FileKind::kGraph, GraphDefText(graph));
  }
  const Model& model = *graph.scope.model;
  std::string text;
  for (const Block* block : model.FieldsOf(*graph.meta_graph->container, "meta_info_def")) {
    const Tree tree = model.document().Parse(*block);
    if (const Field ops = tree.field().Child("stripped_op_list")) {
      text = fmt::format("meta_info_def {{ stripped_op_list {} }}\n", ops.value_text());
    }
  }
  text += "graph_def {" + Reindented("\n" + GraphDefText(graph), "", "  ", "\n") + "}\n";
  editor.StartNewFile(FileKind::kMetaGraph, std::move(text));
}

// Gradients are for training, and their functions would keep variables in the library.
void RemoveGradients(GraphEditor& editor) {
  const Graph& graph = editor.graph();
  for (const Container* library : graph.libraries) {
    for (const std::string_view field : {"gradient", "registered_gradients"}) {
      for (const Block* block : graph.scope.model->FieldsOf(*library, field)) {
        editor.edits().Remove(*block);
      }
    }
  }
}

// TensorFlow 2 passes the path of an asset through a variable that is not saved. This gives the
// variable's readers the node that the loader feeds.
void BypassAssetVariables(const Graph& original, MutableScope& top) {
  for (const Endpoint& endpoint : EndpointsAround(original)) {
    if (endpoint.place != Endpoint::kAsset) continue;
    MutableNode* path = top.Find(ParseInput(endpoint.text, false).name);
    if (path == nullptr) continue;
    for (MutableNode* assignment : path->users()) {
      if (assignment->op() != "AssignVariableOp" || assignment->inputs().empty()) continue;
      for (MutableNode* read : assignment->inputs().front().node->users()) {
        if (read->op() == "ReadVariableOp") top.ReplaceUses({read}, {path});
      }
      top.ReplaceControlUses(*assignment, {});
    }
  }
}

bool HasStrippedDefaults(const Graph& graph) {
  if (graph.meta_graph == nullptr) return false;
  const Model& model = *graph.scope.model;
  return std::ranges::any_of(model.FieldsOf(*graph.meta_graph->container, "meta_info_def"),
                             [&](const Block* block) {
                               const Tree tree = model.document().Parse(*block);
                               return tree.field().Child("stripped_default_attrs").Int() != 0;
                             });
}

// OpenCV and other readers of frozen graphs do not know TensorFlow's defaults. An attr that an op
// gained in a later release stays out, because the earlier ones would refuse it.
void WriteDefaultAttrs(MutableScope& top) {
  std::map<std::string_view, AttrTexts> defaults;
  for (MutableNode* node : top.nodes()) {
    if (node->type().origin != OpOrigin::kRegistered) continue;
    const auto [entry, is_new] = defaults.try_emplace(node->type().op->name);
    for (const AttrDef& attr : is_new ? node->type().op->attrs : std::span<const AttrDef>()) {
      const auto lacks_it = [&](const std::shared_ptr<const Release>& release) {
        const OpDef* op = release->FindOp(node->op());
        return op != nullptr && op->FindAttr(attr.name) == nullptr;
      };
      if (!attr.default_value || std::ranges::any_of(BuiltinReleases(), lacks_it)) continue;
      if (auto text = AttrValueText(*attr.default_value))
        entry->second.emplace_back(attr.name, *text);
    }
    for (const auto& [key, value] : entry->second) {
      if (node->type().FindWritten(key) == nullptr) node->SetAttr(key, value);
    }
  }
}

// The control edges that waited for the reads of variables order nothing once those are constants.
void RemoveNeedlessControls(GraphEditor& editor) {
  for (const Scope* scope : ScopesOf(editor.graph())) {
    if (!MutableScope::WhyNotLoadable(*scope).empty()) continue;
    passes::PassContext context(editor, editor.Edit(*scope));
    passes::RemoveControlEdges(context);
    context.RemoveUnneeded();
  }
}

bool IsTableOp(std::string_view op) { return op.find("HashTable") != std::string_view::npos; }

class Freezer {
 public:
  Freezer(const Analysis& analysis, const Graph& graph, const FreezeRequest& request)
      : graph_(graph),
        request_(request),
        editor_(analysis, graph),
        endpoints_(ChooseEndpoints(analysis, graph, request)),
        variables_(graph, request.checkpoint) {}

  Refactoring Run() {
    StartBareGraph(graph_, editor_);
    Cut();
    InlineAllCalls(editor_);
    if (request_.drop_updates) DropUpdates();
    Prune();
    VariableFreezer::Result frozen = variables_.Freeze(editor_);
    warnings_ = std::move(frozen.warnings);
    editor_.Commit();
    PinnedTop();
    RemoveNeedlessControls(editor_);
    if (HasStrippedDefaults(graph_)) WriteDefaultAttrs(editor_.top());
    editor_.Commit();
    Prune();
    CheckOtherState();
    if (const std::set<std::string> ops = DeclaredOpsInUse(editor_.graph()); !ops.empty()) {
      notes_.push_back("whatever loads the graph needs the custom ops " +
                       Printable(Joined({ops.begin(), ops.end()})));
    }
    if (editor_.graph().meta_graph != nullptr) {
      editor_.StartNewFile(FileKind::kGraph, GraphDefText(editor_.graph()));
    }
    notes_.insert(notes_.begin(), Summary(frozen));
    return editor_.Finish(std::move(notes_), std::move(warnings_));
  }

 private:
  void Cut() {
    MutableScope& top = editor_.top();
    std::vector<MutableNode*> initializers = TableInitializers(top);
    BypassAssetVariables(graph_, top);
    std::vector<FrozenVariable> fed_variables;
    for (const FrozenEndpoint& input : endpoints_.inputs) {
      const Output tensor = top.TensorNamed(input.tensor);
      if (IsVariableOp(tensor.node->op())) fed_variables.push_back({tensor, input.dtype});
    }
    PinEndpoints(endpoints_, top, inputs_, outputs_, notes_);
    if (!initializers.empty()) {
      initializer_ = top.UniqueName("init_all_tables");
      MutableNode* old = top.Find("init_all_tables");
      if (old != nullptr && !old->is_pinned()) {
        top.Rename(*old, std::exchange(initializer_, "init_all_tables"));
      }
      top.Add({.name = initializer_, .op = "NoOp", .controls = std::move(initializers)}).Pin();
      notes_.push_back(fmt::format("run {} once before the outputs", Quoted(initializer_)));
    }
    top.RemoveUnneeded();
    // A use that still needs a variable is a type error, which the final check reports.
    ReplaceHandlesWithValues(editor_, fed_variables);
    RemoveGradients(editor_);
    editor_.RemoveUnusedFunctions(/*all=*/true);
    PinnedTop();
  }

  void DropUpdates() {
    const std::vector<std::string> names = DropUnreadUpdates(PinnedTop());
    if (!names.empty()) notes_.push_back("left out the updates of " + Joined(names));
  }

  // Returns the nodes that fill the tables that the outputs read, if the request asks for them.
  std::vector<MutableNode*> TableInitializers(MutableScope& top) const {
    if (!request_.keep_initializers) return {};
    std::vector<MutableNode*> outputs;
    for (const FrozenEndpoint& output : endpoints_.outputs) {
      outputs.push_back(top.Find(ParseInput(output.tensor, false).name));
    }
    std::erase(outputs, nullptr);
    const std::vector<bool> needed = top.NeededBy(outputs);
    std::vector<MutableNode*> fillers;
    for (const Resource& resource : ResourcesOf(editor_.graph())) {
      const auto is_needed = [&](const Node* node) { return needed[top.Of(*node).id()]; };
      if (resource.kind != ResourceKind::kTable) continue;
      if (std::ranges::none_of(resource.handles, is_needed)) continue;
      for (const Node* filler : resource.fillers) {
        if (!is_needed(filler)) fillers.push_back(&top.Of(*filler));
      }
    }
    return fillers;
  }

  MutableScope& PinnedTop() {
    MutableScope& top = editor_.top();
    for (const auto& names : {inputs_, outputs_, {initializer_}}) {
      for (const std::string& name : names) {
        if (MutableNode* node = top.Find(name)) node->Pin();
      }
    }
    return top;
  }

  void Prune() {
    PinnedTop().RemoveUnneeded();
    editor_.RemoveUnusedFunctions(/*all=*/true);
    PinnedTop();
  }

  // Refuses a table that would be empty, and warns of other state that no constant can replace.
  void CheckOtherState() {
    for (const Node* node : editor_.graph().scope.nodes) {
      if (!IsTableOp(node->op()) || !node->op().starts_with("Mutable")) continue;
      throw Refusal(fmt::format(
          "the outputs read the mutable lookup table {}, whose contents a GraphDef cannot hold; "
          "deploy the SavedModel, or feed the result of the lookup with --inputs",
          Quoted(node->name())));
    }
    for (const Resource& resource : ResourcesOf(editor_.graph())) {
      const std::string name = Quoted(resource.handles.front()->name());
      if (resource.kind != ResourceKind::kTable) {
        warnings_.push_back(
            fmt::format("the outputs read the {} {}; cut off the input pipeline with --inputs",
                        NounOf(resource.kind), name));
      } else if (resource.fillers.empty()) {
        throw Refusal(fmt::format(
            "the outputs read the lookup table {}, which must be filled when the graph is loaded; "
            "{}feed the result of the lookup with --inputs",
            name,
            request_.keep_initializers ? "nothing fills it, so "
                                       : "keep what fills it with --keep-initializers, or "));
      }
    }
    for (const Node* node : editor_.graph().scope.nodes) {
      if (!node->op().starts_with("InitializeTableFromTextFile") || node->input_count < 2) continue;
      warnings_.push_back(fmt::format("a table is filled from a file; feed its path to {}",
                                      Quoted(node->inputs()[1].symbol->name())));
    }
  }

  std::string Summary(const VariableFreezer::Result& frozen) const {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    for (const Node* node : editor_.graph().scope.nodes) {
      if (IsInputOp(node->op())) inputs.push_back(Quoted(node->name()));
    }
    for (const std::string& name : outputs_) outputs.push_back(Quoted(name));
    return fmt::format("froze {} ({}) into a graph of {}; inputs: {}; outputs: {}",
                       Counted(static_cast<int64_t>(frozen.count), "variable"),
                       Counted(static_cast<int64_t>(frozen.bytes), "byte"),
                       Counted(std::ssize(editor_.graph().scope.nodes), "node"),
                       inputs.empty() ? "none" : Joined(inputs), Joined(outputs));
  }

  const Graph& graph_;
  const FreezeRequest& request_;
  GraphEditor editor_;
  FrozenEndpoints endpoints_;
  VariableFreezer variables_;
  std::vector<std::string> inputs_;  // The names of nodes in the new graph.
  std::vector<std::string> outputs_;
  std::string initializer_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
};

}  // namespace

Refactoring Freeze(const Analysis& analysis, const Graph& graph, const FreezeRequest& request) {
  const FileKind kind = analysis.document().kind();
  if (kind != FileKind::kGraph && graph.meta_graph == nullptr) {
    throw InputError(fmt::format("a {} has no graph to freeze", KindName(kind)));
  }
  return Freezer(analysis, graph, request).Run();
}

}  // namespace graphdef::refactor
