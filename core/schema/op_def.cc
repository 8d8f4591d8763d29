#include "core/schema/op_def.h"

#include <functional>
#include <numeric>
#include <vector>

#include "core/support/arena.h"
#include "core/syntax/tree.h"

namespace graphdef {
namespace {

std::string_view Text(Field field, Arena& arena) { return arena.Copy(field.String()); }

template <typename Decode>
auto DecodeEach(const FieldRange& fields, Arena& arena, Decode decode) {
  const auto items = arena.NewArray<decltype(decode(Field(), arena))>(fields.size());
  size_t i = 0;
  for (const Field field : fields) items[i++] = decode(field, arena);
  return items;
}

template <typename Def>
std::span<Def> IndexedByName(std::span<Def> defs) {
  std::vector<uint32_t> order(defs.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(defs[a].name, a) < std::pair(defs[b].name, b);
  });
  for (size_t i = 0; i < defs.size(); ++i) defs[i].by_name = order[i];
  return defs;
}

ArgDef DecodeArg(Field arg, Arena& arena) {
  return {.name = Text(arg.Child("name"), arena),
          .type = static_cast<DataType>(arg.Child("type").Int()),
          .is_ref = arg.Child("is_ref").Int() != 0,
          .type_attr = Text(arg.Child("type_attr"), arena),
          .number_attr = Text(arg.Child("number_attr"), arena),
          .type_list_attr = Text(arg.Child("type_list_attr"), arena)};
}

AttrDef DecodeAttrDef(Field proto, Arena& arena) {
  AttrDef attr{.name = Text(proto.Child("name"), arena), .type = Text(proto.Child("type"), arena)};
  std::string_view element = attr.type;
  attr.is_list = element.starts_with("list(") && element.ends_with(')');
  if (attr.is_list) element = element.substr(5, element.size() - 6);
  for (auto kind = AttrKind::kString; kind < AttrKind::kPlaceholder;
       kind = static_cast<AttrKind>(static_cast<int>(kind) + 1)) {
    if (AttrKindName(kind) == element) attr.kind = kind;
  }
  if (const Field value = proto.Child("default_value"))
    attr.default_value = DecodeAttrValue(value, arena);
  if (proto.Child("has_minimum").Int() != 0) attr.minimum = proto.Child("minimum").Int();
  attr.allowed = DecodeAttrValue(proto.Child("allowed_values"), arena);
  return attr;
}

std::string ArgList(std::span<const ArgDef> args) {
  std::string text = "(";
  for (const ArgDef& arg : args) text.append(text.size() > 1 ? ", " : "").append(ToString(arg));
  return text + ')';
}

}  // namespace

bool AttrDef::Accepts(const AttrValue& value) const {
  if (value.kind == AttrKind::kNone) return is_list;
  return value.kind == kind && value.is_list == is_list && !value.is_mixed;
}

const AttrDef* OpDef::FindAttr(std::string_view attr_name) const {
  return FindByName(attrs, attr_name, std::identity());
}

OpDef DecodeOpDef(Field proto, Arena& arena) {
  OpDef op{.name = Text(proto.Child("name"), arena),
           .description = Text(proto.Child("description"), arena),
           .inputs = IndexedByName(DecodeEach(proto.children("input_arg"), arena, DecodeArg)),
           .outputs = IndexedByName(DecodeEach(proto.children("output_arg"), arena, DecodeArg)),
           .attrs = IndexedByName(DecodeEach(proto.children("attr"), arena, DecodeAttrDef)),
           .control_outputs = DecodeEach(proto.children("control_output"), arena, Text),
           .is_stateful = proto.Child("is_stateful").Int() != 0};
  if (const Field deprecation = proto.Child("deprecation")) {
    op.deprecated_since = deprecation.Child("version").Int();
  }
  return op;
}

std::string ToString(const ArgDef& arg) {
  std::string type = arg.type != DataType::kUnknown
                         ? ShortDataTypeName(arg.type)
                         : std::string(arg.type_attr.empty() ? arg.type_list_attr : arg.type_attr);
  if (!arg.number_attr.empty()) type = std::string(arg.number_attr) + " * " + type;
  return std::string(arg.name) + ": " + (arg.is_ref ? "Ref(" + type + ")" : type);
}

std::string ToString(const OpDef& op) {
  return std::string(op.name) + ArgList(op.inputs) + " -> " + ArgList(op.outputs);
}

}  // namespace graphdef
