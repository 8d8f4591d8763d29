#include "core/graph/instantiation.h"

#include <algorithm>

#include "core/graph/ports.h"

namespace graphdef {

const AttrValue* BoundValue(const Function& function, std::span<const Attr> bindings,
                            std::string_view name) {
  if (const AttrValue* bound = FindAttr(bindings, name)) return bound;
  const AttrDef* declared = function.signature.FindAttr(name);
  return declared != nullptr && declared->default_value ? &*declared->default_value : nullptr;
}

Instantiation::Instantiation(const Function& function, std::vector<Attr> bindings,
                             bool use_defaults)
    : function_(&function), bindings_(std::move(bindings)) {
  std::stable_sort(bindings_.begin(), bindings_.end(),
                   [](const Attr& a, const Attr& b) { return a.name < b.name; });
  const OpDef& signature = function.signature;
  const AttrLookup lookup = [&](std::string_view name) {
    return use_defaults ? BoundValue(function, bindings_, name) : FindAttr(bindings_, name);
  };
  arguments_ = ExpandArgs(signature, signature.inputs, lookup, arena_);
  results_ = ExpandArgs(signature, signature.outputs, lookup, arena_);
}

AttrValue Instantiation::Substitute(const AttrValue& value) const {
  if (!value.HasPlaceholder()) return value;
  if (value.kind == AttrKind::kPlaceholder) {
    const AttrValue* bound = BoundValue(*function_, bindings_, value.placeholder());
    return bound != nullptr ? *bound : value;
  }
  const std::span<FuncValue> funcs = arena_.NewArray<FuncValue>(value.size);
  for (size_t i = 0; i < funcs.size(); ++i) {
    const FuncValue& func = value.funcs()[i];
    const std::span<Attr> attrs = arena_.NewArray<Attr>(func.attrs.size());
    for (size_t j = 0; j < attrs.size(); ++j)
      attrs[j] = {func.attrs[j].name, Substitute(func.attrs[j].value)};
    funcs[i] = {func.name, attrs};
  }
  AttrValue result = value;
  result.items = funcs.data();
  return result;
}

const NodeType& Instantiation::TypeOf(const Node& node) const {
  if (!node.type->has_placeholders) return *node.type;
  const NodeType*& known = types_[node.type];
  if (known == nullptr) {
    NodeType& type = arena_.New<NodeType>() = *node.type;
    const std::span<const Attr*> attrs = arena_.NewArray<const Attr*>(type.attrs.size());
    for (size_t i = 0; i < attrs.size(); ++i) {
      attrs[i] = &(arena_.New<Attr>() = {type.attrs[i]->name, Substitute(type.attrs[i]->value)});
    }
    type.attrs = attrs;
    type.id = 0;
    DeriveFacts(type, arena_);
    known = &type;
  }
  return *known;
}

bool IsGeneric(const Function& function) {
  const auto depends_on_attr = [](const ArgDef& arg) {
    return arg.is_list() || arg.type == DataType::kUnknown;
  };
  return std::ranges::any_of(function.signature.inputs, depends_on_attr) ||
         std::ranges::any_of(function.signature.outputs, depends_on_attr) ||
         std::ranges::any_of(function.scope.nodes,
                             [](const Node* node) { return node->type->has_placeholders; });
}

}  // namespace graphdef
