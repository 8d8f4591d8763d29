#include "core/refactor/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/graph/name_syntax.h"
#include "core/graph/outputs.h"
#include "core/refactor/graph_editor.h"
#include "core/refactor/merge_library.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Runs `read`, and says in any error which graph it is about.
template <typename Read>
auto About(std::string_view graph, const Read& read) {
  try {
    return read();
  } catch (const Refusal& error) {
    throw Refusal(fmt::format("in the {} graph, {}", graph, error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the {} graph, {}", graph, error.what()));
  }
}

std::unique_ptr<Analysis> LoadSecond(const Analysis& first, std::string text,
                                     std::shared_ptr<const ByteSource> binary) {
  Options options;
  options.dialect = Dialect::kTensorFlow;
  options.ops = first.options().ops;
  options.binary = std::move(binary);
  auto second = std::make_unique<Analysis>(std::move(text), std::move(options));
  if (second->document().kind() != FileKind::kGraph) {
    throw InputError(
        "the second graph must be a GraphDef; `graphdef-ls edit freeze` makes one of a SavedModel "
        "or a checkpoint");
  }
  About("second", [&] {
    RequireSoundSyntax(second->document());
    const std::string why = MutableScope::WhyNotLoadable(second->model().main_graph()->scope);
    if (!why.empty()) throw Refusal(why);
  });
  return second;
}

bool ShapesCanAgree(const Shape& a, const Shape& b) {
  return a.unknown_rank || b.unknown_rank ||
         std::ranges::equal(a.dims, b.dims,
                            [](int64_t x, int64_t y) { return x < 0 || y < 0 || x == y; });
}

struct Connection {
  std::string out;
  const Node* in = nullptr;
  int64_t in_port = 0;
};

// Checks a connection against both graphs as they were given.
Connection ParseConnection(const std::string& text, const Analysis& first, const MutableScope& top,
                           const Analysis& second, const MutableScope& added) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("the connection {} must have the form OUT=IN", Quoted(text)));
  }
  const std::string out_name = text.substr(0, equals);
  const std::string in_name = text.substr(equals + 1);
  const Output out = About("first", [&] { return top.TensorNamed(out_name); });
  const Output in = About("second", [&] { return added.TensorNamed(in_name); });
  const Shape given = first.shapes().OutputShape(*out.node->origin(), out.port);
  const Shape wanted = second.shapes().OutputShape(*in.node->origin(), in.port);
  const bool knows_types = out.dtype() != DataType::kUnknown && in.dtype() != DataType::kUnknown;
  if ((knows_types && WithoutRef(out.dtype()) != WithoutRef(in.dtype())) ||
      !ShapesCanAgree(given, wanted)) {
    throw Refusal(fmt::format("{} is {} {}, but {} is {} {}", Quoted(out_name),
                              DataTypeName(out.dtype()), ToString(given), Quoted(in_name),
                              DataTypeName(in.dtype()), ToString(wanted)));
  }
  return {out_name, in.node->origin(), in.port};
}

// Loops and resources are told apart by these attrs, not by the names of their nodes.
void SeparateNamedState(const Scope& first, const std::vector<MutableNode*>& copies) {
  for (const std::string_view key : {"frame_name", "shared_name"}) {
    std::set<std::string, std::less<>> in_first;
    for (const Node* node : first.nodes) in_first.emplace(node->type->String(key).value_or(""));
    std::set<std::string, std::less<>> in_either = in_first;
    for (const MutableNode* copy : copies) in_either.emplace(copy->type().String(key).value_or(""));
    for (MutableNode* copy : copies) {
      std::string name(copy->type().String(key).value_or(""));
      if (name.empty() || !in_first.contains(name)) continue;
      while (in_either.contains(name)) name += "_1";
      copy->SetAttr(key, "s: " + StringLiteral(name));
    }
  }
}

// Connects the copies, and removes those that only computed a replaced tensor.
void ConnectCopies(MutableScope& top, const std::vector<MutableNode*>& copies,
                   const std::vector<Connection>& connections) {
  std::vector<MutableNode*> roots = top.nodes();
  std::erase_if(roots,
                [](const MutableNode* node) { return node->is_copy() && node->has_users(); });
  std::set<std::pair<const Node*, int64_t>> connected;
  for (const Connection& connection : connections) {
    if (!connected.emplace(connection.in, connection.in_port).second) {
      throw InputError(Quoted(connection.in->name()) + " is connected twice");
    }
    const Output out = top.TensorNamed(connection.out);
    MutableNode& in = *copies[connection.in->position];
    top.ReplaceUses({&in, connection.in_port}, out);
    if (in.type().outputs.size() != 1) continue;
    // It stays only if it is an output, or a control edge needs it.
    in.Become("Identity", {out}, {{"T", TypeAttrText(in.type().outputs.TypeAt(0))}});
    in.SetControls({});
  }
  top.RemoveUnneeded(std::move(roots));
}

void RequireOwnNames(const std::vector<MutableNode*>& copies, const std::string& prefix) {
  std::vector<std::string> clashes;
  for (MutableNode* copy : copies) {
    const std::string name = prefix + std::string(copy->origin()->name());
    if (copy->is_removed() || copy->name() == name) continue;
    const MutableNode* holder = copy->scope().Find(name);
    if (holder == nullptr) {
      copy->scope().Rename(*copy, name);
    } else if (!holder->is_copy()) {
      clashes.push_back(Quoted(name));
    }
  }
  if (clashes.empty()) return;
  throw Refusal(fmt::format("both graphs have a node named {}; choose a --prefix for the second",
                            Joined(clashes, ", ", 3)));
}

std::vector<std::string> LeftOutFields(const Graph& added) {
  std::vector<std::string> warnings;
  for (const Block* block : added.scope.model->FieldsOf(*added.scope.container)) {
    const std::string_view name =
        block->field() != nullptr ? block->field()->name : kUnknownFieldsName;
    if (name == "node" || name == "library" || name == "versions" || name == "version") continue;
    warnings.push_back(fmt::format("the second graph's `{}` is left out", name));
  }
  return warnings;
}

}  // namespace

Refactoring Merge(const Analysis& analysis, const Graph& graph, MergeRequest request) {
  const FileKind kind = analysis.document().kind();
  if (kind != FileKind::kGraph && graph.meta_graph == nullptr) {
    throw InputError(fmt::format("a {} has no graph to merge with", KindName(kind)));
  }
  std::string& prefix = request.prefix;
  if (!prefix.empty() && !IsValidNodeName(prefix)) {
    throw InputError(fmt::format("the prefix {} is not a valid name", Quoted(prefix)));
  }
  if (!prefix.empty() && !prefix.ends_with('/')) prefix += '/';

  std::unique_ptr<Analysis> second = LoadSecond(analysis, std::move(request.text), request.binary);
  const auto names = NamesForClashingFunctions(graph, *second->model().main_graph());
  if (!names.empty()) {
    second = LoadSecond(analysis, WithFunctionsRenamed(*second->model().main_graph(), names),
                        request.binary);
  }
  const Graph& added = *second->model().main_graph();

  GraphEditor editor(analysis, graph);
  editor.AddBinary(request.binary);
  MutableScope& top = editor.top();
  const MutableScope added_top(added.scope, request.binary.get());
  std::vector<Connection> connections;
  for (const std::string& text : request.connections) {
    connections.push_back(ParseConnection(text, analysis, top, *second, added_top));
  }
  const std::vector<MutableNode*> copies = top.Import(added.scope, prefix);
  SeparateNamedState(graph.scope, copies);
  ConnectCopies(top, copies, connections);
  RequireOwnNames(copies, prefix);
  std::vector<std::string> inputs;
  for (const MutableNode* node : top.nodes()) {
    if (IsInputOp(node->op())) inputs.push_back(Quoted(node->name()));
  }
  const int64_t nodes = std::ssize(top.nodes()) - std::ssize(graph.scope.nodes);

  editor.Commit();
  const size_t functions = AddMissingFunctions(editor.graph(), added, editor.edits());
  MergeVersions(editor.graph(), added, editor.edits());
  std::vector<std::string> notes = {
      fmt::format("added {} and {}; inputs: {}", Counted(nodes, "node"),
                  Counted(static_cast<int64_t>(functions), "function"),
                  inputs.empty() ? "none" : Joined(inputs))};
  if (!names.empty()) {
    notes.push_back(fmt::format("renamed {} whose name the first graph also has",
                                Counted(std::ssize(names), "function")));
  }
  return editor.Finish(std::move(notes), LeftOutFields(added));
}

}  // namespace graphdef::refactor
