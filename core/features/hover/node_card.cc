#include "core/features/hover/node_card.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/features/hover/call_rows.h"
#include "core/features/hover/cost_rows.h"
#include "core/features/hover/use_rows.h"
#include "core/features/hover/weight_rows.h"
#include "core/features/support/port_names.h"
#include "core/graph/colocation.h"
#include "core/graph/edges.h"
#include "core/graph/node_syntax.h"
#include "core/inspect/node_summary.h"
#include "core/inspect/tensor_text.h"
#include "core/shapes/shape_inference.h"

namespace graphdef {
namespace {

// A call lists this many of the resources that it is passed. A model's call gets every variable.
constexpr size_t kResourcesOfCall = 3;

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

void AddInputs(const Analysis& analysis, const NodeSyntax& syntax, bool is_call, Card& card) {
  const Node& node = syntax.node();
  const PortNames names(node);
  Card::Row data{.label = "Inputs", .as_list = true};
  Card::Row resources{.label = "Resources"};
  Card::Row control{.label = "Runs after"};
  int64_t position = 0;
  bool position_known = true;
  for (const Reference& input : node.inputs()) {
    if (input.is_control()) {
      if (control.Admit()) control.items.push_back({std::string(input.symbol->name())});
      continue;
    }
    const Source source = Resolve(input);
    const int64_t count = source.found() ? source.count : 1;
    if (is_call && source.TypeAt() == DataType::kResource) {
      if (resources.Admit(kResourcesOfCall)) resources.items.push_back({syntax.Of(input).String()});
    } else if (data.Admit()) {
      const std::string name = position_known ? names.Input(position, count) : "";
      data.items.push_back({name + (name.empty() ? "" : " = ") + syntax.Of(input).String() +
                            InputSuffix(analysis, input, source)});
    }
    position += count;
    // In a function body, an unresolved input without an index may be a list of any length, so the
    // positions of later inputs are unknown.
    position_known &= source.found() || node.scope->function == nullptr || input.index >= 0;
  }
  card.rows.push_back(std::move(data));
  card.rows.push_back(std::move(resources));
  card.rows.push_back(std::move(control));
}

Card::Row Outputs(const Analysis& analysis, const Node& node, int64_t marked) {
  const Ports& outputs = node.type->outputs;
  const PortNames names(node);
  Card::Row row{.label = "Outputs", .as_list = true};
  const auto add = [&](int64_t port) {
    row.items.push_back(
        {fmt::format(":{} {}{}", port, names.Output(port), OutputSuffix(analysis, node, port)),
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

// The TensorFlow-style summary of a call is mostly dtype lists and a serialized config, so this
// card starts with the callee and the results instead.
Card CallCard(const Analysis& analysis, const NodeSyntax& syntax, const std::vector<Call>& calls,
              int64_t port) {
  const Node& node = syntax.node();
  Card card{.headings = {fmt::format("{{{{node {}}}}} = {}", node.name(), node.op())}};
  AddCalleeRows(calls, card);
  card.rows.push_back(Outputs(analysis, node, port));
  AddInputs(analysis, syntax, /*is_call=*/true, card);
  card.rows.push_back(OtherAttrNames(node));
  return card;
}

Card OpNodeCard(const Analysis& analysis, const NodeSyntax& syntax, int64_t port) {
  const Node& node = syntax.node();
  const NodeType& type = *node.type;
  Card card{.headings = {SummarizeNode(node)}};
  if (type.op != nullptr) card.headings.push_back(ToString(*type.op));
  if (const Field tensor = syntax.attr("value").Child("value").Child("tensor")) {
    if (std::string value = TensorValueText(tensor); !value.empty()) {
      card.Add("Value", std::move(value));
    }
  }
  AddWeightRows(analysis, node, card);
  AddInputs(analysis, syntax, /*is_call=*/false, card);
  if (analysis.dialect() != Dialect::kOpenCv) {
    card.rows.push_back(Outputs(analysis, node, port));
  } else if (const Shape shape = analysis.shapes().OutputShape(node, 0); !shape.unknown_rank) {
    card.Add("Shape", ToString(shape));
  }
  return card;
}

}  // namespace

Card DescribeNode(const Analysis& analysis, const Node& node, int64_t port) {
  const NodeSyntax syntax(node);
  const std::vector<Call> calls = ShownCalls(node);
  Card card =
      calls.empty() ? OpNodeCard(analysis, syntax, port) : CallCard(analysis, syntax, calls, port);
  if (!node.type->device.empty()) card.Add("Device", std::string(node.type->device));
  card.rows.push_back(Colocated(analysis, node));
  if (node.symbol->node == &node) AddUseRows(*node.scope, *node.symbol, card);
  AddCostRows(analysis, node, card);
  card.rows.push_back(OriginalNames(syntax));
  card.node = &node;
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
    AddUseRows(function.scope, *symbol, card);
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
