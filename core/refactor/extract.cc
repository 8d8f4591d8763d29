#include "core/refactor/extract.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/refactor/constant.h"
#include "core/refactor/cut_meta_graph.h"
#include "core/refactor/expose.h"
#include "core/refactor/initializers.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

std::string TensorName(Cut::Tensor tensor) {
  return Quoted(fmt::format("{}:{}", tensor.node->name(), tensor.port));
}

std::string PlaceholderFields(const Analysis& analysis, const Cut::Input& input,
                              std::vector<std::string>& notes) {
  const auto [node, port] = input.tensor;
  const DataType type = WithoutRef(node->type->outputs.TypeAt(port));
  if (type == DataType::kUnknown) {
    throw Refusal(fmt::format("the dtype of {} is not known, so it cannot become a Placeholder",
                              TensorName(input.tensor)));
  }
  const Shape shape = analysis.shapes().OutputShape(*node, port);
  notes.push_back(fmt::format("{} is now the Placeholder {}: {} {}", TensorName(input.tensor),
                              Quoted(input.placeholder), DataTypeName(type), ToString(shape)));
  return fmt::format("name: {} op: \"Placeholder\" {} {}", StringLiteral(input.placeholder),
                     AttrEntryText("dtype", "type: " + DataTypeName(type)),
                     AttrEntryText("shape", "shape { " + ShapeFields(shape) + "}"));
}

// Adds a Placeholder for each needed input. If the input's node is not kept, its first Placeholder
// overwrites the node's text. Returns the nodes whose blocks must not be removed.
NodeSubset AddPlaceholders(const Analysis& analysis, const Cut& cut, EditSet& edits,
                           std::vector<std::string>& notes) {
  NodeSubset staying = cut.kept();
  for (const auto& [key, input] : cut.inputs()) {
    if (!input.needed) {
      notes.push_back(fmt::format("the outputs do not need {}", TensorName(input.tensor)));
      continue;
    }
    const NodeSyntax syntax(*input.tensor.node);
    const std::string fields = PlaceholderFields(analysis, input, notes);
    if (staying.Has(syntax.node())) {
      edits.AddSibling(syntax, fields);
    } else {
      edits.SetContents(syntax.field(), fields);
      staying.Add(syntax.node());
    }
  }
  return staying;
}

void Rewire(const Cut& cut, const Node& node, EditSet& edits) {
  const auto dangles = [&](const Reference& edge) {
    const Node* target = edge.target();
    return edge.is_control() && target != nullptr && !cut.kept().Has(*target) &&
           !cut.IsReplaced(*target);
  };
  const auto moves = [&](const Reference& edge) {
    const Cut::Input* input = cut.InputAt(edge);
    return input != nullptr && input->placeholder != edge.symbol->name();
  };
  if (std::ranges::none_of(node.inputs(), dangles) && std::ranges::none_of(node.inputs(), moves)) {
    return;
  }
  const NodeSyntax syntax(node);
  for (const Reference& edge : node.inputs()) {
    if (dangles(edge)) edits.Remove(syntax.Of(edge));
    if (moves(edge)) edits.SetString(syntax.Of(edge), cut.InputAt(edge)->placeholder);
  }
}

// Adds a note if the outputs also depend on Placeholders that the user did not list as inputs.
void NoteOtherInputs(const Cut& cut, const ExtractRequest& request,
                     std::vector<std::string>& notes) {
  if (request.inputs.empty()) return;
  std::vector<std::string> others;
  for (const Node* node : cut.scope().nodes) {
    if (node->op() != "Placeholder" || !cut.kept().Has(*node)) continue;
    const auto names_it = [&](std::string_view input) {
      return input.substr(0, input.find(':')) == node->name();
    };
    if (std::ranges::none_of(request.inputs, names_it)) others.push_back(Quoted(node->name()));
  }
  if (!others.empty()) {
    notes.push_back("the outputs also depend on these Placeholders: " + Joined(others));
  }
}

// Returns the notes.
std::vector<std::string> CutTopLevel(const Analysis& analysis, const Graph& graph,
                                     const ExtractRequest& request, EditSet& edits) {
  const Scope& scope = graph.scope;
  Cut cut(scope, request.inputs);
  for (const std::string& output : request.outputs) cut.Keep(output);
  if (request.keep_initializers) KeepInitializers(cut);
  cut.NamePlaceholders();

  std::vector<std::string> notes;
  const NodeSubset staying = AddPlaceholders(analysis, cut, edits, notes);
  size_t removed = 0;
  for (const Node* node : scope.nodes) {
    if (cut.kept().Has(*node)) Rewire(cut, *node, edits);
    if (staying.Has(*node)) continue;
    edits.Remove(*node->block);
    ++removed;
  }
  RemoveStaleColocations(scope, cut.kept(), edits);
  NoteOtherInputs(cut, request, notes);

  std::vector<const Block*> roots = CutMetaGraph(cut, edits, notes);
  if (!request.keep_initializers && LosesInitializers(cut)) {
    notes.emplace_back(
        "variables or tables remain, but nodes that initialize or restore them were removed; use "
        "--keep-initializers to keep those nodes");
  }
  std::ranges::copy(KeptCallers(scope, cut.kept()), std::back_inserter(roots));
  const size_t functions = RemoveUnreachedFunctions(graph, std::move(roots), edits);
  notes.push_back(fmt::format("removed {} of {}{}", removed,
                              Counted(std::ssize(scope.nodes), "node"),
                              functions > 0 ? ", and " + Counted(functions, "function") : ""));
  return notes;
}

}  // namespace

Refactoring Extract(const Analysis& analysis, const Graph& graph, ExtractRequest request) {
  if (request.outputs.empty()) throw InputError("name at least one output");
  RequireSoundSyntax(analysis.document());
  std::vector<std::string*> names;
  for (auto* list : {&request.inputs, &request.outputs}) {
    for (std::string& name : *list) names.push_back(&name);
  }
  const auto is_hidden = [&](const std::string* name) { return MayBeInFunction(graph, *name); };
  if (request.function == nullptr && std::ranges::none_of(names, is_hidden)) {
    EditSet edits(analysis.document());
    return Checked(analysis, edits, CutTopLevel(analysis, graph, request, edits));
  }
  GraphEditor editor(analysis, graph);
  std::vector<std::string> notes = ExposeTensors(editor, request.function, names);
  std::ranges::move(CutTopLevel(editor.analysis(), editor.graph(), request, editor.edits()),
                    std::back_inserter(notes));
  return editor.Finish(std::move(notes));
}

}  // namespace graphdef::refactor
