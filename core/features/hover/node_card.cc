#include "core/features/hover/node_card.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/features/hover/weight_rows.h"
#include "core/graph/colocation.h"
#include "core/graph/edges.h"
#include "core/graph/node_syntax.h"
#include "core/inspect/node_summary.h"
#include "core/inspect/tensor_text.h"
#include "core/shapes/shape_inference.h"

namespace graphdef {
namespace {

// Returns the argument name of a port: `values[2]` for an element of a list, or else just `axis`.
std::string PortName(const Ports& ports, int64_t position) {
  const ArgRange* arg = ports.known ? ports.ArgAt(position) : nullptr;
  if (arg == nullptr) return "";
  if (!arg->def->is_list()) return std::string(arg->def->name);
  return fmt::format("{}[{}]", arg->def->name, position - arg->begin);
}

// Returns text such as `: float [?,3]`, omitting the dtype or shape if it is unknown.
std::string TypeSuffix(DataType type, const Shape& shape) {
  std::string text;
  if (type != DataType::kUnknown) text += " " + ShortDataTypeName(type);
  if (!shape.unknown_rank) text += " " + ToString(shape);
  return text.empty() ? text : ":" + text;
}

std::string OutputSuffix(const Analysis& analysis, const Node& node, int64_t port) {
  const ShapeInference& shapes = analysis.shapes();
  const DataType type = node.type->outputs.TypeAt(port);
  const std::optional<Shape> held = shapes.HeldShape(node, port);
  if (!held) return TypeSuffix(type, shapes.OutputShape(node, port));
  return TypeSuffix(type, {}) + " holding " + ToString(*held);
}

const Weight* WeightNamed(const Analysis& analysis, std::string_view name) {
  const Weights* weights = analysis.options().weights.get();
  if (weights == nullptr) return nullptr;
  const auto found = weights->find(name);
  return found != weights->end() ? &found->second : nullptr;
}

std::string TypeSuffix(const Weight& weight) {
  return TypeSuffix(weight.dtype, {.unknown_rank = !weight.is_constant, .dims = weight.dims});
}

std::string InputSuffix(const Analysis& analysis, const Reference& input, const Source& source) {
  if (const Weight* weight = WeightNamed(analysis, input.symbol->name());
      weight != nullptr && !input.symbol->is_defined()) {
    return TypeSuffix(*weight);
  }
  if (analysis.dialect() == Dialect::kOpenCv && input.target() != nullptr)
    return OutputSuffix(analysis, *input.target(), std::max(input.index, 0));
  if (!source.found() || source.count != 1) return "";
  if (source.node != nullptr) return OutputSuffix(analysis, *source.node, source.first);
  return TypeSuffix(source.TypeAt(),
                    analysis.shapes().ArgumentShape(*input.user->scope->function, source.first));
}

void AddInputs(const Analysis& analysis, const NodeSyntax& syntax, Card& card) {
  const Node& node = syntax.node();
  Card::Row data{.label = "Inputs", .as_list = true};
  Card::Row control{.label = "Runs after"};
  int64_t position = 0;
  bool position_known = true;
  for (const Reference& input : node.inputs()) {
    if (!(input.is_control() ? control : data).Admit()) continue;
    if (input.is_control()) {
      control.items.push_back({std::string(input.symbol->name())});
      continue;
    }
    const Source source = Resolve(input);
    const std::string name = position_known ? PortName(node.type->inputs, position) : "";
    data.items.push_back({name + (name.empty() ? "" : " = ") + syntax.Of(input).String() +
                          InputSuffix(analysis, input, source)});
    position += source.found() ? source.count : 1;
    // In a function body, an unresolved input without an index may be a list of any length, so the
    // positions of later inputs are unknown.
    position_known &= source.found() || node.scope->function == nullptr || input.index >= 0;
  }
  card.rows.push_back(std::move(data));
  card.rows.push_back(std::move(control));
}

Card::Row Outputs(const Analysis& analysis, const Node& node, int64_t marked) {
  const Ports& outputs = node.type->outputs;
  Card::Row row{.label = "Outputs", .as_list = true};
  const auto add = [&](int64_t port) {
    row.items.push_back(
        {fmt::format(":{} {}{}", port, PortName(outputs, port), OutputSuffix(analysis, node, port)),
         port == marked && outputs.size() > 1 ? "(this one)" : ""});
  };
  const int64_t shown = std::min<int64_t>(outputs.size(), Card::kMaxItems);
  for (int64_t port = 0; port < shown; ++port) add(port);
  if (marked >= shown && marked < outputs.size()) add(marked);
  row.omitted = outputs.size() - row.items.size();
  return row;
}

Card::Row Colocated(const Analysis& analysis, const Node& node) {
  const std::vector<const Node*> group =
      ColocatedWith(node, analysis.options().placement, Card::kMaxItems + 2);
  Card::Row row{.label = "Colocated with"};
  for (const Node* member : group) {
    if (member == &node) continue;
    if (row.items.size() == Card::kMaxItems) {
      row.items.push_back({.note = "and more"});
      break;
    }
    row.items.push_back({std::string(member->name())});
    if (!member->type->device.empty() && member->type->device != node.type->device) {
      row.items.back().code += fmt::format(" on {}", member->type->device);
    }
  }
  return row;
}

Card::Row Consumers(const Symbol& symbol) {
  Card::Row row{.label = "Consumers"};
  const Node* previous = nullptr;
  for (const Reference* use : UsesOf(symbol)) {
    if (use->kind == ReferenceKind::kColocation || use->user == previous) continue;
    previous = use->user;
    if (!row.Admit()) continue;
    Card::Item item{std::string(use->user->name()), use->is_control() ? "(control)" : ""};
    if (item.code.empty()) item.note = "a node without a name";
    row.items.push_back(std::move(item));
  }
  if (row.items.empty()) row.items.push_back({.note = "no node"});
  return row;
}

Card::Row OriginalNames(const NodeSyntax& syntax) {
  const Field debug_info = syntax.field().Child("experimental_debug_info");
  Card::Row row{.label = "Originally"};
  for (const Field name : debug_info.children("original_node_names")) {
    if (row.Admit()) row.items.push_back({name.String()});
  }
  size_t index = 0;
  for (const Field function : debug_info.children("original_func_names")) {
    if (index == row.items.size()) break;
    if (const std::string name = function.String(); !name.empty()) {
      row.items[index].code += " in " + name;
    }
    ++index;
  }
  return row;
}

}  // namespace

Card DescribeNode(const Analysis& analysis, const Node& node, int64_t port) {
  const NodeSyntax syntax(node);
  const NodeType& type = *node.type;
  Card card{.headings = {SummarizeNode(node)}};
  if (type.op != nullptr) card.headings.push_back(ToString(*type.op));
  if (const Field tensor = syntax.attr("value").Child("value").Child("tensor")) {
    if (std::string value = TensorValueText(tensor); !value.empty()) {
      card.Add("Value", std::move(value));
    }
  }
  AddWeightRows(analysis, node, card);
  AddInputs(analysis, syntax, card);
  if (analysis.dialect() != Dialect::kOpenCv) {
    card.rows.push_back(Outputs(analysis, node, port));
  } else if (const Shape shape = analysis.shapes().OutputShape(node, 0); !shape.unknown_rank) {
    card.Add("Shape", ToString(shape));
  }
  if (!type.device.empty()) card.Add("Device", std::string(type.device));
  card.rows.push_back(Colocated(analysis, node));
  if (node.symbol->node == &node) card.rows.push_back(Consumers(*node.symbol));
  card.rows.push_back(OriginalNames(syntax));
  return card;
}

Card DescribeArgument(const Analysis& analysis, const Function& function, const ArgDef& argument) {
  Card card{.headings = {ToString(argument)}};
  if (const ArgRange* range = function.arguments.Find(argument.name); range && range->count == 1) {
    const Shape shape = analysis.shapes().ArgumentShape(function, range->begin);
    if (!shape.unknown_rank) card.Add("Shape", ToString(shape));
  }
  card.Add("Input of", std::string(function.name()));
  if (const Symbol* symbol = function.scope.FindSymbol(argument.name)) {
    card.rows.push_back(Consumers(*symbol));
  }
  return card;
}

std::optional<Card> DescribeWeight(const Analysis& analysis, std::string_view name) {
  const Weight* weight = WeightNamed(analysis, name);
  if (weight == nullptr) return std::nullopt;
  Card card{.headings = {fmt::format("{} = {}{}", name, weight->op, TypeSuffix(*weight))}};
  card.Add("", "", "Defined in the weights file.");
  return card;
}

}  // namespace graphdef
