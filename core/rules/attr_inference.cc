#include "core/rules/attr_inference.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/graph/edges.h"
#include "core/schema/attr_limits.h"

namespace graphdef::rules {
namespace {

using NodeAttr = std::pair<const Node*, std::string_view>;

// The inputs whose type or number one attr gives.
struct AttrInputs {
  const ArgDef* arg = nullptr;  // Null if no argument uses the attr, or its inputs are unknown.
  std::vector<DataInput> inputs;
  // False if the node has the wrong number of inputs, or one of them names several nodes.
  bool is_reliable = false;
};

AttrInputs InputsOfAttr(const Node& node, std::string_view name) {
  const NodeType& type = *node.type;
  std::vector<DataInput> all;
  if (!ExpandDataInputs(node, all)) return {};
  const std::span<const ArgDef> args = type.op->inputs;
  const int64_t lists = std::ranges::count_if(args, &ArgDef::is_list);
  // If the op has one list argument, its length is the number of inputs that the other arguments
  // leave over.
  const int64_t list_size = std::ssize(all) - (std::ssize(args) - lists);
  if (!type.inputs.known && (lists != 1 || list_size < 0)) return {};
  AttrInputs found;
  int64_t end = 0;
  for (size_t a = 0; a < args.size(); ++a) {
    const ArgDef& arg = args[a];
    const int64_t begin = end;
    end += type.inputs.known ? type.inputs.args[a].count : arg.is_list() ? list_size : 1;
    if (arg.type_attr != name && arg.number_attr != name && arg.type_list_attr != name) continue;
    found.arg = &arg;
    for (int64_t i = begin; i < std::min(end, std::ssize(all)); ++i) found.inputs.push_back(all[i]);
  }
  found.is_reliable =
      end == std::ssize(all) && std::ranges::none_of(found.inputs, [&](const DataInput& input) {
        return node.scope->duplicates.contains(input.reference->symbol);
      });
  return found;
}

// Returns the attr that would give the input's type, if the node that produces it lacks that attr.
std::optional<NodeAttr> MissingTypeAttr(const DataInput& input) {
  if (input.type != DataType::kUnknown || input.node == nullptr) return std::nullopt;
  const NodeType& type = *input.node->type;
  const ArgRange* arg = type.outputs.ArgAt(input.port);
  if (arg == nullptr || type.op == nullptr || type.op->FindAttr(arg->def->type_attr) == nullptr ||
      type.Find(arg->def->type_attr) != nullptr) {
    return std::nullopt;
  }
  return NodeAttr{input.node, arg->def->type_attr};
}

DataType TypeSoFar(const DataInput& input, const RuleContext& context) {
  const std::optional<NodeAttr> missing = MissingTypeAttr(input);
  return missing ? context.inferred_types.at(*missing) : WithoutRef(input.type);
}

bool IsAllowedType(const AttrDef& attr, DataType type) {
  return !FirstForbiddenItem(attr, {&type, 1, AttrKind::kType});
}

DataType ConstantType(const Node& node, std::string_view attr) {
  const Tensor* tensor = attr == "dtype" ? node.type->TensorAttr("value") : nullptr;
  return tensor != nullptr && IsValueType(tensor->dtype) ? tensor->dtype : DataType::kUnknown;
}

// Returns the one type that the attr can have, or kUnknown. The types of its inputs must have been
// inferred already.
DataType OnlyPossibleType(NodeAttr attr, const AttrInputs& found, const RuleContext& context) {
  DataType only = ConstantType(*attr.first, attr.second);
  for (const DataInput& input : found.inputs) {
    const DataType type = TypeSoFar(input, context);
    if (type == DataType::kUnknown) continue;
    if (only != DataType::kUnknown && only != type) return DataType::kUnknown;
    only = type;
  }
  const bool is_possible = found.is_reliable && only != DataType::kUnknown &&
                           IsAllowedType(*attr.first->type->op->FindAttr(attr.second), only);
  return is_possible ? only : DataType::kUnknown;
}

// Fills RuleContext::inferred_types for the producers of `inputs`, and for theirs in turn.
void InferProducers(const std::vector<DataInput>& inputs, RuleContext& context) {
  struct Step {
    NodeAttr attr;
    std::optional<AttrInputs> found;  // Set once the attr's producers are on the stack.
  };
  std::vector<Step> stack;
  const auto push_producers = [&](const std::vector<DataInput>& consumed) {
    for (const DataInput& input : consumed) {
      if (const std::optional<NodeAttr> attr = MissingTypeAttr(input)) stack.push_back({*attr});
    }
  };
  push_producers(inputs);
  while (!stack.empty()) {
    const Step step = std::move(stack.back());
    stack.pop_back();
    if (step.found) {
      context.inferred_types[step.attr] = OnlyPossibleType(step.attr, *step.found, context);
    } else if (context.inferred_types.try_emplace(step.attr, DataType::kUnknown).second) {
      const AttrInputs found = InputsOfAttr(*step.attr.first, step.attr.second);
      stack.push_back({step.attr, found});
      push_producers(found.inputs);
    }
  }
}

std::optional<InferredAttr> InferSingleType(const Node& node, const AttrDef& attr,
                                            const AttrInputs& found, const RuleContext& context) {
  const DataType only = OnlyPossibleType({&node, attr.name}, found, context);
  DataType type = only != DataType::kUnknown ? only : ConstantType(node, attr.name);
  for (const DataInput& input : found.inputs) {
    if (type == DataType::kUnknown) type = TypeSoFar(input, context);
  }
  if (type == DataType::kUnknown) return std::nullopt;
  return InferredAttr{"type: " + DataTypeName(type), type == only};
}

}  // namespace

std::optional<InferredAttr> InferAttr(const Node& node, const AttrDef& attr, RuleContext& context) {
  const AttrInputs found = InputsOfAttr(node, attr.name);
  InferProducers(found.inputs, context);
  if (attr.kind == AttrKind::kType && !attr.is_list)
    return InferSingleType(node, attr, found, context);
  if (found.arg == nullptr) return std::nullopt;
  bool is_certain = found.is_reliable && std::ssize(found.inputs) >= attr.minimum.value_or(0);
  if (found.arg->number_attr == attr.name)
    return InferredAttr{fmt::format("i: {}", found.inputs.size()), is_certain};
  std::string list = "list { ";
  for (const DataInput& input : found.inputs) {
    const DataType type = TypeSoFar(input, context);
    if (type == DataType::kUnknown) return std::nullopt;
    is_certain &= IsAllowedType(attr, type);
    list += "type: " + DataTypeName(type) + ' ';
  }
  return InferredAttr{list + '}', is_certain};
}

}  // namespace graphdef::rules
