#include "core/schema/attr_value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "core/support/arena.h"
#include "core/syntax/tree.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// Both tables are indexed by AttrKind.
constexpr std::string_view kAttrKindNames[] = {
    "nothing", "string", "int", "float", "bool", "type", "shape", "tensor", "func", "placeholder"};
constexpr std::string_view kKindFields[] = {"",     "s",     "i",      "f",    "b",
                                            "type", "shape", "tensor", "func", "placeholder"};

AttrKind KindOfField(Field field) {
  if (field.info() == nullptr || field.kind() == ValueKind::kMissing) return AttrKind::kNone;
  const auto* found = std::ranges::find_if(
      kKindFields, [&](std::string_view name) { return SameName(name, field.name()); });
  return found == std::end(kKindFields) ? AttrKind::kNone
                                        : static_cast<AttrKind>(found - kKindFields);
}

std::string_view DecodeText(Field field, Arena& arena) {
  std::string scratch;
  return arena.Copy(field.StringView(scratch));
}

FuncValue DecodeFunc(Field func, Arena& arena) {
  std::vector<Attr> attrs;
  for (const Field entry : func.children("attr")) attrs.push_back(DecodeAttr(entry, arena));
  // Sort by name. If a key is repeated, keep its last entry, as protobuf does.
  std::reverse(attrs.begin(), attrs.end());
  std::stable_sort(attrs.begin(), attrs.end(),
                   [](const Attr& a, const Attr& b) { return a.name < b.name; });
  attrs.erase(std::unique(attrs.begin(), attrs.end(),
                          [](const Attr& a, const Attr& b) { return a.name == b.name; }),
              attrs.end());
  return {DecodeText(func.Child("name"), arena), arena.Copy(attrs)};
}

bool SameShape(const Shape& a, const Shape& b) {
  return a.unknown_rank == b.unknown_rank && std::ranges::equal(a.dims, b.dims);
}

bool SameTensor(const Tensor& a, const Tensor& b) {
  if (a.dtype != b.dtype || !SameShape(a.shape, b.shape)) return false;
  if (a.integers && b.integers) return std::ranges::equal(*a.integers, *b.integers);
  const auto is_zero = [](const Tensor& t) { return t.content_size == 0 && t.value_count == 0; };
  return &a == &b || (is_zero(a) && is_zero(b));
}

bool SameFunc(const FuncValue& a, const FuncValue& b) {
  return a.name == b.name && std::ranges::equal(a.attrs, b.attrs, [](const Attr& x, const Attr& y) {
           return x.name == y.name && x.value == y.value;
         });
}

std::string ShapeText(const Shape& shape) {
  std::string text = "{ ";
  for (const int64_t dim : shape.dims) text += fmt::format("dim {{ size: {} }} ", dim);
  return text + (shape.unknown_rank ? "unknown_rank: true }" : "}");
}

std::optional<std::string> FuncText(const FuncValue& func) {
  std::string text = "{ name: " + StringLiteral(func.name);
  for (const Attr& attr : func.attrs) {
    const std::optional<std::string> value = AttrValueText(attr.value);
    if (!value) return std::nullopt;
    text += fmt::format(" attr {{ key: {} value {{ {} }} }}", StringLiteral(attr.name), *value);
  }
  return text + " }";
}

// Formats item `i` of `value` as the text that follows its field name, such as `: 1`.
std::optional<std::string> ItemText(const AttrValue& value, size_t i) {
  switch (value.kind) {
    case AttrKind::kString:
      return ": " + StringLiteral(value.strings()[i]);
    case AttrKind::kInt:
      return fmt::format(": {}", value.ints()[i]);
    case AttrKind::kFloat:
      return fmt::format(": {}", value.floats()[i]);
    case AttrKind::kBool:
      return fmt::format(": {}", value.bools()[i]);
    case AttrKind::kType:
      return ": " + DataTypeName(value.types()[i]);
    case AttrKind::kShape:
      return ' ' + ShapeText(value.shapes()[i]);
    case AttrKind::kFunc: {
      const std::optional<std::string> text = FuncText(value.funcs()[i]);
      return text ? std::optional(' ' + *text) : std::nullopt;
    }
    case AttrKind::kPlaceholder:
      return ": " + StringLiteral(value.placeholder());
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string_view AttrKindName(AttrKind kind) { return kAttrKindNames[static_cast<size_t>(kind)]; }
std::string_view AttrKindField(AttrKind kind) { return kKindFields[static_cast<size_t>(kind)]; }

bool AttrValue::HasPlaceholder() const {
  for (const FuncValue& func : funcs()) {
    for (const Attr& attr : func.attrs) {
      if (attr.value.HasPlaceholder()) return true;
    }
  }
  return kind == AttrKind::kPlaceholder;
}

bool operator==(const AttrValue& a, const AttrValue& b) {
  const auto same_bits = [](float x, float y) {
    return std::bit_cast<uint32_t>(x) == std::bit_cast<uint32_t>(y);
  };
  return a.kind == b.kind && a.is_list == b.is_list && a.placeholder() == b.placeholder() &&
         std::ranges::equal(a.strings(), b.strings()) && std::ranges::equal(a.ints(), b.ints()) &&
         std::ranges::equal(a.floats(), b.floats(), same_bits) &&
         std::ranges::equal(a.bools(), b.bools()) && std::ranges::equal(a.types(), b.types()) &&
         std::ranges::equal(a.shapes(), b.shapes(), SameShape) &&
         std::ranges::equal(a.tensors(), b.tensors(), SameTensor) &&
         std::ranges::equal(a.funcs(), b.funcs(), SameFunc);
}

const AttrValue* FindAttr(std::span<const Attr> attrs, std::string_view name) {
  for (const Attr& attr : attrs) {
    if (attr.name == name) return &attr.value;
  }
  return nullptr;
}

AttrValue DecodeAttrValue(Field proto, Arena& arena) {
  AttrValue value;
  const Field list = proto.Child("list");
  value.is_list = static_cast<bool>(list);
  const Field holder = list ? list : proto;
  for (const Field item : holder.children()) {
    const AttrKind kind = KindOfField(item);
    if (kind == AttrKind::kNone) continue;
    value.is_mixed |= value.kind != AttrKind::kNone && kind != value.kind;
    if (value.kind == AttrKind::kNone || kind < value.kind) value.kind = kind;
  }
  const auto fill = [&](auto decode) {
    const FieldRange fields = holder.children(AttrKindField(value.kind));
    const auto items = arena.NewArray<decltype(decode(Field()))>(fields.size());
    for (const Field field : fields) items[value.size++] = decode(field);
    value.items = items.data();
  };
  switch (value.kind) {
    case AttrKind::kNone:
      break;
    case AttrKind::kString:
    case AttrKind::kPlaceholder:
      fill([&](Field field) { return DecodeText(field, arena); });
      break;
    case AttrKind::kInt:
      fill([](Field field) { return field.Int(); });
      break;
    case AttrKind::kFloat:
      fill([](Field field) { return static_cast<float>(field.Float()); });
      break;
    case AttrKind::kBool:
      fill([](Field field) { return field.Int() != 0; });
      break;
    case AttrKind::kType:
      fill([](Field field) { return static_cast<DataType>(field.Int()); });
      break;
    case AttrKind::kShape:
      fill([&](Field field) { return DecodeShape(field, arena); });
      break;
    case AttrKind::kTensor:
      fill([&](Field field) { return DecodeTensor(field, arena); });
      break;
    case AttrKind::kFunc:
      fill([&](Field field) { return DecodeFunc(field, arena); });
      break;
  }
  return value;
}

Attr DecodeAttr(Field map_entry, Arena& arena) {
  return {DecodeText(map_entry.Child("key"), arena),
          DecodeAttrValue(map_entry.Child("value"), arena)};
}

std::optional<std::string> AttrValueText(const AttrValue& value) {
  std::string text = value.is_list ? "list {" : "";
  for (size_t i = 0; i < value.size; ++i) {
    const std::optional<std::string> item = ItemText(value, i);
    if (!item) return std::nullopt;
    text.append(text.empty() ? "" : " ").append(AttrKindField(value.kind)).append(*item);
  }
  return value.is_list ? text + " }" : text;
}

}  // namespace graphdef
