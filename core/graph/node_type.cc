#include "core/graph/node_type.h"

#include <algorithm>

#include "core/graph/ports.h"
#include "core/graph/scope.h"

namespace graphdef {
namespace {

FlowRole FlowRoleOf(std::string_view op) {
  if (op.starts_with("Ref")) op.remove_prefix(3);
  if (op == "Enter") return FlowRole::kEnter;
  if (op == "Exit") return FlowRole::kExit;
  if (op == "Merge" || op == "_XlaMerge") return FlowRole::kMerge;
  if (op == "Switch" || op == "_SwitchN") return FlowRole::kSwitch;
  if (op == "NextIteration") return FlowRole::kNextIteration;
  return op == "LoopCond" ? FlowRole::kLoopCond : FlowRole::kNone;
}

// Returns whether a call should reuse its callee's Ports to save memory. Separate Ports for each
// call to a function with many arguments cost calls x arguments. The callee's Ports are equally
// precise, unless attrs determine the arguments' types or lengths.
bool SharesPortsOfCallee(const NodeType& type, const Arena& arena) {
  constexpr size_t kLargeModel = 64 << 20;
  const bool is_instantiated = type.id == 0;
  return type.op != nullptr && type.callee != nullptr &&
         type.op->inputs.size() + type.op->outputs.size() > kWideFunction &&
         (is_instantiated || arena.bytes_used() > kLargeModel);
}

template <typename T>
const T* Scalar(const AttrValue* value, AttrKind kind) {
  return value != nullptr && !value->is_list && value->kind == kind ? value->As<T>(kind).data()
                                                                    : nullptr;
}

template <typename T>
std::optional<T> Copied(const T* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

}  // namespace

const AttrValue* NodeType::FindWritten(std::string_view name) const {
  constexpr size_t kFew = 16;
  std::span<const Attr* const> candidates = attrs;
  if (attrs.size() > kFew) {
    const auto at = std::partition_point(attrs.begin(), attrs.end(),
                                         [&](const Attr* attr) { return attr->name < name; });
    candidates = {at, at == attrs.end() ? at : at + 1};
  }
  for (const Attr* attr : candidates) {
    if (SameName(attr->name, name)) return &attr->value;
  }
  return nullptr;
}

const AttrValue* NodeType::Find(std::string_view name) const {
  if (const AttrValue* value = FindWritten(name)) return value;
  const AttrDef* attr = op != nullptr ? op->FindAttr(name) : nullptr;
  return attr != nullptr && attr->default_value ? &*attr->default_value : nullptr;
}

std::optional<int64_t> NodeType::Int(std::string_view name) const {
  return Copied(Scalar<int64_t>(Find(name), AttrKind::kInt));
}

std::optional<bool> NodeType::Bool(std::string_view name) const {
  return Copied(Scalar<bool>(Find(name), AttrKind::kBool));
}

std::optional<std::string_view> NodeType::String(std::string_view name) const {
  return Copied(Scalar<std::string_view>(Find(name), AttrKind::kString));
}

DataType NodeType::Type(std::string_view name) const {
  return Copied(Scalar<DataType>(Find(name), AttrKind::kType)).value_or(DataType::kUnknown);
}

const Shape* NodeType::ShapeAttr(std::string_view name) const {
  return Scalar<Shape>(Find(name), AttrKind::kShape);
}

const Tensor* NodeType::TensorAttr(std::string_view name) const {
  return Scalar<Tensor>(Find(name), AttrKind::kTensor);
}

const FuncValue* NodeType::Func(std::string_view name) const {
  return Scalar<FuncValue>(Find(name), AttrKind::kFunc);
}

bool HasUnboundPorts(const NodeType& type) {
  if (type.op == nullptr || type.callee == nullptr) return false;
  const auto is_unbound = [](const Ports& own, const Ports& shared) {
    return own.args.data() == shared.args.data() &&
           std::ranges::any_of(own.args, [](const ArgRange& arg) {
             return arg.def->is_list() || arg.type == DataType::kUnknown;
           });
  };
  return is_unbound(type.inputs, type.callee->arguments) ||
         is_unbound(type.outputs, type.callee->results);
}

void DeriveFacts(NodeType& type, Arena& arena, const NodeType* base) {
  type.flow = FlowRoleOf(type.op_name);
  type.has_placeholders = std::ranges::any_of(
      type.attrs, [](const Attr* attr) { return attr->value.HasPlaceholder(); });
  type.has_func_attrs = std::ranges::any_of(
      type.attrs, [](const Attr* attr) { return attr->value.kind == AttrKind::kFunc; });
  type.base = base;
  type.inputs = type.outputs = {};
  if (base != nullptr) {
    type.inputs = base->inputs;
    type.outputs = base->outputs;
  } else if (SharesPortsOfCallee(type, arena)) {
    type.inputs = type.callee->arguments;
    type.outputs = type.callee->results;
  } else if (type.op != nullptr) {
    const AttrLookup lookup = [&](std::string_view name) { return type.Find(name); };
    type.inputs = ExpandArgs(*type.op, type.op->inputs, lookup, arena);
    type.outputs = ExpandArgs(*type.op, type.op->outputs, lookup, arena);
  }
}

}  // namespace graphdef
