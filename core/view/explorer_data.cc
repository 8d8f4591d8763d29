#include "core/view/explorer_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/cost/cost.h"
#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/graph/node_syntax.h"
#include "core/graph/returns.h"
#include "core/inspect/tensor_text.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr int64_t kMostListedPorts = 64;
constexpr int64_t kMostShownElements = 8;
constexpr size_t kMostShownItems = 16;
constexpr int64_t kMostCostSteps = 300'000;

// Returns text such as "?×28×28". It is "scalar" for rank 0, and empty for an unknown rank.
std::string DimensionsText(const Shape& shape) {
  if (shape.unknown_rank) return "";
  std::string text;
  for (const int64_t size : shape.dims) {
    if (!text.empty()) text += "×";
    text += size < 0 ? "?" : std::to_string(size);
  }
  return text.empty() ? "scalar" : text;
}

// A handle is a scalar, but the reader would take that for the shape of what it refers to.
Shape ShapeUnlessHandle(DataType dtype, const Shape& shape) {
  return dtype == DataType::kResource || dtype == DataType::kVariant ? Shape() : shape;
}

std::string ItemText(const AttrValue& value, size_t index) {
  switch (value.kind) {
    case AttrKind::kString:
      return Quoted(value.strings()[index]);
    case AttrKind::kInt:
      return std::to_string(value.ints()[index]);
    case AttrKind::kFloat:
      return FloatText(value.floats()[index]);
    case AttrKind::kBool:
      return value.bools()[index] ? "true" : "false";
    case AttrKind::kType:
      return std::string(ShortDataTypeName(value.types()[index]));
    case AttrKind::kShape:
      return ToString(value.shapes()[index]);
    case AttrKind::kTensor:
      return fmt::format("{}{}", ShortDataTypeName(value.tensors()[index].dtype),
                         ToString(value.tensors()[index].shape));
    case AttrKind::kFunc:
      return Printable(value.funcs()[index].name);
    case AttrKind::kPlaceholder:
      return "$" + Printable(value.placeholder());
    case AttrKind::kNone:
      break;
  }
  return "";
}

std::string ShortAttrText(const AttrValue& value) {
  std::vector<std::string> items(std::min<size_t>(value.size, kMostShownItems));
  for (size_t i = 0; i < items.size(); ++i) items[i] = ItemText(value, i);
  std::string text = Joined(items, ", ", kMostShownItems);
  if (items.size() < value.size) text += fmt::format(" and {} more", value.size - items.size());
  return value.is_list ? "[" + text + "]" : text;
}

std::string SmallConstantText(const Node& node) {
  const Tensor* tensor = node.op() == "Const" ? node.type->TensorAttr("value") : nullptr;
  if (tensor == nullptr || tensor->shape.element_count().value_or(INT64_MAX) > kMostShownElements) {
    return "";
  }
  const NodeSyntax syntax(node);
  const Field value = syntax.attr("value").Child("value").Child("tensor");
  return value ? Printable(TensorValueText(value)) : "";
}

// Returns the line of the word `node`. A block starts with the blank lines and comments before it.
uint32_t FirstLineOf(const Document& document, const Block& block) {
  const std::string_view text = document.TextOf(block);
  size_t at = text.find_first_not_of(" \t\r\n");
  while (at < text.size() && text[at] == '#') {
    at = text.find_first_not_of(" \t\r\n", text.find('\n', at));
  }
  const auto offset = static_cast<Offset>(document.SpanOf(block).begin + std::min(at, text.size()));
  return document.PositionOf(offset, ColumnUnit::kByte).line + 1;
}

class Describer {
 public:
  Describer(const Analysis& analysis, const Graph& graph, const Interrupt& interrupt)
      : analysis_(analysis), shapes_(analysis.shapes()), graph_(graph), interrupt_(interrupt) {}

  ExplorerData Describe(std::span<const Finding> findings) && {
    data_.types = {{.op = "(argument)"}, {.op = "(undefined)"}};
    for (const Function* function : graph_.functions) {
      scope_of_.emplace(function, scope_of_.size() + 1);
    }
    AddScope(graph_.scope);
    const std::vector<Endpoint> endpoints = EndpointsAround(graph_);
    AddSetup(endpoints);
    AddSignatures(endpoints);
    for (const Function* function : graph_.functions) AddScope(function->scope);
    for (const Finding& finding : findings) AddMark(finding);
    AddMeasures();
    return std::move(data_);
  }

 private:
  static constexpr uint32_t kArgumentType = 0;
  static constexpr uint32_t kUndefinedType = 1;

  uint32_t TensorIndex(DataType dtype, const Shape& shape) {
    const auto [entry, is_new] =
        tensor_of_.try_emplace({dtype, DimensionsText(shape)}, data_.tensors.size());
    if (is_new) {
      data_.tensors.emplace_back(dtype == DataType::kUnknown ? "" : ShortDataTypeName(dtype),
                                 entry->first.second);
    }
    return entry->second;
  }

  uint32_t TypeIndex(const Node& node) {
    const auto [entry, is_new] = type_of_.try_emplace(node.type, data_.types.size());
    if (!is_new) return entry->second;
    ExplorerData::Type& type = data_.types.emplace_back();
    type.op = Printable(node.op());
    type.device = Printable(node.type->device);
    type.value = SmallConstantText(node);
    for (const Attr* attr : node.type->attrs) {
      type.attrs.emplace_back(Printable(attr->name), ShortAttrText(attr->value));
    }
    for (int64_t i = 0; i < std::min(node.type->inputs.size(), kMostListedPorts); ++i) {
      type.input_names.push_back(Printable(node.type->inputs.ArgAt(i)->def->name));
    }
    for (const Call& call : CallsOf(node)) {
      if (call.callee == nullptr || call.attr.starts_with('_')) continue;
      type.callees.push_back({Printable(call.attr), scope_of_.at(call.callee), IsDirect(call)});
    }
    return entry->second;
  }

  void AddScope(const Scope& scope) {
    ExplorerData::Body& body = data_.scopes.emplace_back();
    undefined_.clear();
    body.nodes.reserve(scope.nodes.size());
    for (const Node* node : scope.nodes) {
      interrupt_.Poll();
      ExplorerData::Vertex& vertex = body.nodes.emplace_back();
      vertex.name = ExplorerName(node->name());
      vertex.type = TypeIndex(*node);
      vertex.line = FirstLineOf(analysis_.document(), *node->block);
      const Ports& outputs = node->type->outputs;
      for (int64_t port = 0; port < std::min(outputs.size(), kMostListedPorts); ++port) {
        const DataType dtype = outputs.TypeAt(port);
        const Shape own = ShapeUnlessHandle(dtype, shapes_.OutputShape(*node, port));
        vertex.outputs.push_back(TensorIndex(dtype, shapes_.HeldShape(*node, port).value_or(own)));
      }
    }
    if (scope.function != nullptr) AddArgumentsAndResults(*scope.function);
    for (const Node* node : scope.nodes) {
      interrupt_.Poll();
      std::vector<int32_t> inputs;
      for (const Reference& input : node->inputs()) AppendInput(input, inputs);
      body.nodes[node->position].inputs = std::move(inputs);
    }
  }

  // Returns the node that stands for `name`, and adds one if the name is not defined.
  uint32_t VertexOf(const Scope& scope, const Symbol* symbol, std::string_view name) {
    ExplorerData::Body& body = data_.scopes.back();
    if (symbol != nullptr && symbol->argument >= 0) return scope.nodes.size() + symbol->argument;
    if (symbol != nullptr && symbol->node != nullptr) return symbol->node->position;
    const auto [entry, is_new] = undefined_.try_emplace(std::string(name), body.nodes.size());
    if (is_new) body.nodes.push_back({.name = ExplorerName(name), .type = kUndefinedType});
    return entry->second;
  }

  static int32_t PortOf(const Source& source) {
    if (!source.found() || source.node == nullptr) return 0;
    return static_cast<int32_t>(std::min<int64_t>(source.first, INT32_MAX - kMaxExpandedInputs));
  }

  void AppendInput(const Reference& input, std::vector<int32_t>& inputs) {
    const auto vertex =
        static_cast<int32_t>(VertexOf(*input.user->scope, input.symbol, input.symbol->name()));
    if (input.is_control()) {
      inputs.insert(inputs.end(), {vertex, ExplorerData::kControlPort});
      return;
    }
    const Source source = Resolve(input);
    const int64_t count = source.found() && source.count <= kMostListedPorts ? source.count : 1;
    for (int32_t i = 0; i < count; ++i) inputs.insert(inputs.end(), {vertex, PortOf(source) + i});
  }

  ExplorerData::Terminal TerminalOf(const Scope& scope, std::string_view key,
                                    std::string_view tensor) {
    const InputSpelling spelling = ParseInput(tensor, scope.function != nullptr);
    return {Printable(key), VertexOf(scope, scope.FindSymbol(spelling.name), spelling.name),
            PortOf(Resolve(scope, spelling))};
  }

  void AddArgumentsAndResults(const Function& function) {
    ExplorerData::Body& body = data_.scopes.back();
    body.function = ExplorerName(function.name());
    for (const ArgDef& argument : function.signature.inputs) {
      const auto position = static_cast<int64_t>(body.arguments.size());
      const Shape shape =
          ShapeUnlessHandle(argument.type, shapes_.ArgumentShape(function, position));
      body.arguments.push_back(body.nodes.size());
      body.nodes.push_back({.name = ExplorerName(argument.name),
                            .type = kArgumentType,
                            .outputs = {TensorIndex(argument.type, shape)}});
    }
    const std::vector<Return> returns = ReturnsOf(function);
    std::unordered_map<std::string_view, std::string_view> values;
    for (const Return& entry : returns) {
      if (!entry.is_control) values[entry.key] = entry.value;
    }
    for (const ArgDef& result : function.signature.outputs) {
      const std::string_view value = values.try_emplace(result.name, "(no ret)").first->second;
      body.results.push_back(TerminalOf(function.scope, result.name, value));
    }
  }

  void AddSetup(std::span<const Endpoint> endpoints) {
    NodeSet setup = InitAndSaverNodes(graph_.scope, endpoints, interrupt_);
    for (const Endpoint& endpoint : endpoints) {
      const Node* node = FindEndpointNode(graph_.scope, endpoint.text);
      if (node != nullptr && IsRunByLoader(endpoint)) setup[node->position] = true;
    }
    for (uint32_t i = 0; i < setup.size(); ++i) {
      if (setup[i]) data_.scopes.front().setup.push_back(i);
    }
  }

  void AddSignatures(std::span<const Endpoint> endpoints) {
    std::map<std::string, ExplorerData::Signature> by_name;
    for (const Endpoint& endpoint : endpoints) {
      const bool is_input = endpoint.place == Endpoint::kSignatureInput;
      if (!is_input && endpoint.place != Endpoint::kSignatureOutput) continue;
      if (endpoint.owner.starts_with("__saved_model_")) continue;
      ExplorerData::Signature& signature = by_name[endpoint.owner];
      signature.name = Printable(endpoint.owner);
      (is_input ? signature.inputs : signature.outputs)
          .push_back(TerminalOf(graph_.scope, endpoint.key, endpoint.text));
    }
    for (auto& entry : by_name) data_.signatures.push_back(std::move(entry.second));
    for (const std::string& first :
         {std::string("serving_default"), analysis_.options().signature}) {
      std::stable_partition(data_.signatures.begin(), data_.signatures.end(),
                            [&](const auto& signature) { return signature.name == first; });
    }
  }

  void AddMark(const Finding& finding) {
    if (finding.severity > Severity::kInfo) return;
    const Node* node = analysis_.model().NodeOf(analysis_.document().BlockAt(finding.span.begin));
    if (node != nullptr && node->scope->graph != &graph_) return;
    // A finding on no node keeps an empty name, and is listed without marking a box.
    ExplorerData::Mark& mark = data_.marks.emplace_back();
    if (node != nullptr) mark.node = ExplorerName(node->name());
    if (finding.function) mark.function = ExplorerName(*finding.function);
    mark.kind = SeverityName(finding.severity);
    mark.code = Printable(finding.code);
    mark.message = MessageWithHelp(finding);
  }

  ExplorerData::Visit VisitOf(const Node* node, uint32_t call) const {
    if (node == nullptr) return {};
    const Function* function = node->scope->function;
    return {call, function != nullptr ? scope_of_.at(function) : 0, node->position};
  }

  void AddMeasures() {
    cost::Request request{.max_steps = kMostCostSteps};
    const std::string& wanted = analysis_.options().signature;
    if (!data_.signatures.empty() && data_.signatures[0].name == wanted) request.signature = wanted;
    const cost::Cost cost = cost::CostOf(graph_, request, interrupt_);
    if (cost.reached_limit) return;
    for (const cost::CallSite& call : cost.calls) {
      data_.calls.push_back(VisitOf(call.caller, call.parent));
    }
    const auto add = [&](const char* name, int64_t cost::Amount::*value,
                         bool cost::Amount::*is_partial) {
      ExplorerData::Measure measure{.name = name};
      for (const auto& [node, call, amount] : cost.nodes) {
        if (amount.*value == 0 && !(amount.*is_partial)) continue;
        measure.amounts.push_back({VisitOf(node, call), amount.*value, amount.*is_partial});
      }
      if (cost.total.*value > 0) data_.measures.push_back(std::move(measure));
    };
    add("multiply-adds", &cost::Amount::multiply_adds, &cost::Amount::partial_multiply_adds);
    add("parameters", &cost::Amount::parameters, &cost::Amount::partial_parameters);
  }

  const Analysis& analysis_;
  const ShapeInference& shapes_;
  const Graph& graph_;
  const Interrupt& interrupt_;
  ExplorerData data_;
  std::unordered_map<const Function*, uint32_t> scope_of_;
  std::unordered_map<const NodeType*, uint32_t> type_of_;
  std::map<std::pair<DataType, std::string>, uint32_t> tensor_of_;
  std::unordered_map<std::string, uint32_t> undefined_;  // of the last scope
};

}  // namespace

std::string ExplorerName(std::string_view name) {
  constexpr size_t kLongestName = 2000;
  return Printable(name, kLongestName);
}

ExplorerData DescribeForExplorer(const Analysis& analysis, std::span<const Finding> findings,
                                 const Graph& graph, const Interrupt& interrupt) {
  return Describer(analysis, graph, interrupt).Describe(findings);
}

}  // namespace graphdef
