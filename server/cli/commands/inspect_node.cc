// `inspect node`: prints the description that an editor shows on hovering over a node.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/features/hover/node_card.h"
#include "core/graph/name_syntax.h"
#include "core/graph/node_syntax.h"
#include "core/names/lookup.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

OrderedJson NodeToJson(const Input& input, const Node& node, const std::string& description) {
  const NodeSyntax syntax(node);
  const Position position =
      input.analysis.document().PositionOf(syntax.anchor().begin, ColumnUnit::kCharacter);
  OrderedJson inputs = OrderedJson::array();
  for (const Reference& reference : node.inputs()) inputs.push_back(syntax.Of(reference).String());
  const Function* function = node.scope->function;
  return {{"node", node.name()},
          {"function", function != nullptr ? OrderedJson(function->name()) : OrderedJson()},
          {"line", input.origin.binary ? OrderedJson() : OrderedJson(position.line + 1)},
          {"op", node.op()},
          {"device", node.type->device},
          {"inputs", inputs},
          {"description", description}};
}

int PrintNode(const Arguments& arguments) {
  const Input input = OpenGraphArgument(arguments);
  const std::string name = arguments.Value("NAME");
  const Node& node =
      NodeNamed(ScopeNamed(MainGraph(input), arguments.Optional("--function")), name);
  const int64_t port = name == node.name() ? -1 : ParseInput(name, /*in_function=*/false).index;
  if (const Ports& outputs = node.type->outputs; outputs.known && port >= outputs.size()) {
    throw InputError(fmt::format("there is no {}: the node has {}", Quoted(name),
                                 Counted(outputs.size(), "output")));
  }
  Card card = DescribeNode(input.analysis, node, port);
  if (const auto source = SourceLinesOf(input).Of(node)) card.Add("Made at", ToString(*source));
  const std::string description = ToPlainText(card);
  if (WantsJson(arguments)) {
    PrintJson(NodeToJson(input, node, description));
  } else {
    Print(description.ends_with('\n') ? description : description + "\n");
  }
  return kExitClean;
}

}  // namespace

extern const Command kInspectNode{[](Verbs& verbs) {
  AsksAboutGraph(verbs.Add("inspect node", "Describe a node, as the editor's hover does", PrintNode)
                     .Positional("NAME", "The node, or one of its outputs as NAME:1"))
      .Option("--function", "NAME", "Look in this function's body")
      .Example("inspect node dense/MatMul graph.pbtxt");
}};

}  // namespace graphdef::commands
