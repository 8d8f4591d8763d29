// `inspect tensors`: the dtype and shape of every output.
#include <fmt/core.h>

#include <algorithm>

#include "core/names/lookup.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

// Only this many outputs of a node are listed, since its attrs can declare billions.
constexpr int64_t kMaxOutputsListed = 10'000;
constexpr size_t kMaxNameColumn = 72;

template <typename Visit>
void ForEachTensor(const Scope& scope, const Visit& visit) {
  for (const Node* node : scope.nodes) {
    // Skip a node with a duplicate name, since inputs resolve to the first definition.
    if (node->symbol->node != node) continue;
    for (const ArgRange& arg : node->type->outputs.args) {
      for (int64_t i = 0; i < arg.count && arg.begin + i < kMaxOutputsListed; ++i) {
        const std::string name = scope.function != nullptr
                                     ? fmt::format("{}:{}:{}", node->name(), arg.def->name, i)
                                     : fmt::format("{}:{}", node->name(), arg.begin + i);
        visit(name, *node, arg.begin + i);
      }
    }
  }
}

std::string ShapeJson(const Shape& shape) {
  if (shape.unknown_rank) return "null";
  std::string json = "[";
  for (const int64_t size : shape.dims) {
    if (json.size() > 1) json += ", ";
    json += size < 0 ? "null" : std::to_string(size);
  }
  return json + ']';
}

void PrintTensorsAsJson(const Scope& scope, const ShapeInference& shapes) {
  std::string_view separator = "\n";
  Print("{");
  ForEachTensor(scope, [&](const std::string& name, const Node& node, int64_t port) {
    const DataType type = node.type->outputs.TypeAt(port);
    Print(fmt::format(R"({}  {}: {{"dtype": {}, "shape": {}}})", separator, JsonString(name),
                      type == DataType::kUnknown ? "null" : JsonString(DataTypeName(type)),
                      ShapeJson(shapes.OutputShape(node, port))));
    separator = ",\n";
  });
  Print("\n}\n");
}

void PrintTensorsAsText(const Scope& scope, const ShapeInference& shapes) {
  size_t width = 0;
  ForEachTensor(scope, [&](const std::string& name, const Node&, int64_t) {
    width = std::max(width, std::min(name.size(), kMaxNameColumn));
  });
  ForEachTensor(scope, [&](const std::string& name, const Node& node, int64_t port) {
    const DataType type = node.type->outputs.TypeAt(port);
    const std::optional<Shape> held = shapes.HeldShape(node, port);
    Print(fmt::format("{:{}}  {:10}  {}{}\n", Shown(name), width,
                      type == DataType::kUnknown ? "?" : ShortDataTypeName(type),
                      ToString(shapes.OutputShape(node, port)),
                      held ? " holding " + ToString(*held) : ""));
  });
}

int PrintTensors(const Arguments& arguments) {
  const Input input = OpenGraphArgument(arguments);
  const Scope& scope = ScopeNamed(MainGraph(input), arguments.Optional("--function"));
  for (const Node* node : scope.nodes) {
    if (node->type->outputs.size() <= kMaxOutputsListed) continue;
    PrintNote(fmt::format("{} has {} outputs; only the first {} are listed", Quoted(node->name()),
                          node->type->outputs.size(), kMaxOutputsListed));
  }
  (WantsJson(arguments) ? PrintTensorsAsJson : PrintTensorsAsText)(scope, input.analysis.shapes());
  return kExitClean;
}

}  // namespace

extern const Command kInspectTensors{[](Verbs& verbs) {
  AsksAboutGraph(
      verbs.Add("inspect tensors", "Print the dtype and shape of every tensor", PrintTensors))
      .Option("--function", "NAME", "List the body of this function instead of the graph")
      .Example("inspect tensors frozen.pbtxt");
}};

}  // namespace graphdef::commands
