#include "core/function_item/function_item.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/model.h"
#include "core/graph/returns.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// The file can declare any length for a tensor list. The element types of a list are omitted if it
// is longer than kLongestList or starts after the first kMaxTensors tensors.
constexpr int64_t kLongestList = 1024;
constexpr int64_t kMaxTensors = 65'536;

std::string ValueText(const AttrValue& value) {
  if (value.kind == AttrKind::kType) {
    std::vector<std::string> names;
    for (const DataType type : value.types()) names.push_back(DataTypeName(type));
    return value.is_list ? "[" + Joined(names) + "]" : names.front();
  }
  const std::string text = AttrValueText(value).value_or("tensor { ... }");
  const std::string scalar = fmt::format("{}: ", AttrKindField(value.kind));
  return text.starts_with(scalar) ? text.substr(scalar.size()) : fmt::format("{{ {} }}", text);
}

std::string DeclaredType(const ArgDef& arg) {
  if (!arg.type_list_attr.empty()) return std::string(arg.type_list_attr);
  std::string type =
      arg.type != DataType::kUnknown ? DataTypeName(arg.type) : std::string(arg.type_attr);
  return arg.number_attr.empty() ? type : fmt::format("{} * {}", arg.number_attr, type);
}

bool HasTooManyTypes(const ArgRange& range) {
  return range.count > kLongestList || (range.count > 1 && range.begin > kMaxTensors);
}

std::vector<std::string> ConcreteTypes(const ArgRange& range) {
  std::vector<std::string> types;
  if (HasTooManyTypes(range)) return types;
  for (int64_t index = 0; index < range.count; ++index) {
    if (range.TypeAt(index) == DataType::kUnknown) return {};
    types.push_back(DataTypeName(range.TypeAt(index)));
  }
  return types;
}

std::vector<FunctionItem::Argument> ArgumentsOf(std::span<const ArgDef> args, const Ports& ports) {
  std::vector<FunctionItem::Argument> arguments;
  for (size_t i = 0; i < args.size(); ++i) {
    arguments.push_back({std::string(args[i].name), DeclaredType(args[i])});
    if (!ports.known) continue;
    arguments.back().types = ConcreteTypes(ports.args[i]);
    arguments.back().has_too_many_types = HasTooManyTypes(ports.args[i]);
  }
  return arguments;
}

std::vector<FunctionItem::Parameter> Parameters(const Instantiation& instantiation) {
  const OpDef& signature = instantiation.function().signature;
  std::vector<FunctionItem::Parameter> parameters;
  for (const AttrDef& attr : signature.attrs) {
    const AttrValue* value = FindAttr(instantiation.bindings(), attr.name);
    if (value == nullptr && attr.default_value) value = &*attr.default_value;
    parameters.push_back({std::string(attr.name), std::string(attr.type),
                          value != nullptr ? ValueText(*value) : ""});
  }
  for (const Attr& binding : instantiation.bindings()) {
    if (signature.FindAttr(binding.name) != nullptr || binding.name.starts_with('_')) continue;
    parameters.push_back({std::string(binding.name), "", ValueText(binding.value)});
  }
  return parameters;
}

std::vector<FunctionItem::Pair> FunctionAttrs(const Function& function) {
  const Model& model = *function.scope.model;
  std::vector<FunctionItem::Pair> attrs;
  Arena arena;
  for (const Block* block : model.FieldsOf(*function.scope.container, "attr")) {
    const Tree tree = model.document().Parse(*block);
    const Attr attr = DecodeAttr(tree.field(), arena);
    attrs.push_back({std::string(attr.name), ValueText(attr.value)});
  }
  return attrs;
}

bool IsParametrized(const ArgDef& arg) { return arg.is_list() || !arg.type_attr.empty(); }

std::string Line(const FunctionItem::Argument& argument) {
  const std::string concrete = Joined(argument.types);
  const bool adds = !concrete.empty() && concrete != argument.declared;
  return argument.name + ": " + argument.declared + (adds ? " = " + concrete : "");
}

std::string Line(const FunctionItem::Parameter& attr) {
  return attr.name + (attr.type.empty() ? "" : ": " + attr.type) +
         (attr.value.empty() ? "" : " = " + attr.value);
}

std::string Line(const FunctionItem::Pair& pair) { return pair.key + " = " + pair.value; }

template <typename Item>
void AddSection(std::string_view label, const std::vector<Item>& items, size_t limit,
                std::string& out) {
  if (items.empty()) return;
  out += fmt::format("{}:\n", label);
  for (size_t i = 0; i < std::min(items.size(), limit); ++i) {
    out += fmt::format("  {}\n", Printable(Line(items[i])));
  }
  if (items.size() > limit) out += fmt::format("  and {} more\n", items.size() - limit);
}

std::string Describe(const FunctionItem& item, size_t limit) {
  std::string out = fmt::format("function {}\n", Printable(item.name));
  if (!item.description.empty()) out += Printable(item.description, 1000) + "\n";
  AddSection("inputs", item.inputs, limit, out);
  AddSection("outputs", item.outputs, limit, out);
  AddSection("control outputs", item.control_outputs, limit, out);
  AddSection("attrs", item.attrs, limit, out);
  AddSection("function attrs", item.function_attrs, limit, out);
  std::vector<std::string> parametrised;
  if (item.has_parametrized_type) parametrised.emplace_back("types");
  if (item.has_parametrized_body) parametrised.emplace_back("body");
  return out + fmt::format("nodes: {}\nstateful: {}\nparametrised: {}\n", item.node_count,
                           item.is_stateful ? "yes" : "no",
                           parametrised.empty() ? "no" : Joined(parametrised, " and "));
}

// A traced function takes each of its variables as an input, and a line for each would push the
// outputs out of view.
void FoldResources(std::vector<FunctionItem::Argument>& inputs) {
  constexpr size_t kNamedResources = 2;
  const std::string resource = DataTypeName(DataType::kResource);
  std::vector<std::string> names;
  for (const FunctionItem::Argument& input : inputs) {
    if (input.declared == resource) names.push_back(input.name);
  }
  if (names.size() <= kNamedResources) return;
  std::erase_if(inputs, [&](const auto& input) { return input.declared == resource; });
  inputs.push_back({Joined(names, ", ", kNamedResources), resource});
}

std::string DescribeBriefly(const Instantiation& instantiation) {
  constexpr size_t kLinesOfSection = 12;
  FunctionItem item = MakeFunctionItem(instantiation);
  FoldResources(item.inputs);
  return Describe(item, kLinesOfSection);
}

}  // namespace

FunctionItem MakeFunctionItem(const Instantiation& instantiation) {
  const Function& function = instantiation.function();
  const OpDef& signature = function.signature;
  FunctionItem item;
  item.name = signature.name;
  item.description = signature.description;
  item.inputs = ArgumentsOf(signature.inputs, instantiation.arguments());
  item.outputs = ArgumentsOf(signature.outputs, instantiation.results());
  for (const Return& entry : ReturnsOf(function)) {
    if (entry.is_control && !entry.superseded) {
      item.control_outputs.push_back({entry.key, entry.value});
    }
  }
  std::ranges::sort(item.control_outputs, {}, &FunctionItem::Pair::key);
  item.attrs = Parameters(instantiation);
  item.function_attrs = FunctionAttrs(function);
  item.node_count = function.scope.nodes.size();
  item.is_stateful = signature.is_stateful;
  item.has_parametrized_type = std::ranges::any_of(signature.inputs, IsParametrized) ||
                               std::ranges::any_of(signature.outputs, IsParametrized);
  item.has_parametrized_body = std::ranges::any_of(
      function.scope.nodes, [](const Node* node) { return node->type->has_placeholders; });
  return item;
}

std::string ToString(const FunctionItem& item) { return Describe(item, SIZE_MAX); }

std::string DescribeFunction(const Function& function) {
  return DescribeBriefly(Instantiation(function, {}, /*use_defaults=*/false));
}

std::string DescribeCall(const Call& call) {
  if (call.callee == nullptr) return "";
  return DescribeBriefly(Instantiation(*call.callee, call.bindings, call.by_op_name()));
}

}  // namespace graphdef
