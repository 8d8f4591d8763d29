#include "core/schema/attr_equality.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/schema/attr_value.h"
#include "core/support/arena.h"
#include "core/syntax/wire.h"

namespace graphdef {
namespace {

// A tensor repeats its last value to fill its shape, and is zero if it has no value. So that equal
// tensors give equal lists, the next two functions drop the repeats at the end of a list.

// Returns the elements of a numeric tensor, encoded as in `tensor_content`.
std::string NumericElements(Field proto, DataType dtype, size_t count) {
  const size_t width = ElementSize(dtype);
  const std::string_view name = ValueFieldOf(dtype);
  const FieldInfo& field = *proto.message()->Find(name);
  std::string bytes = proto.Child("tensor_content").String();
  if (bytes.empty() && field.is_string()) bytes = proto.Child(name).String();
  if (bytes.empty() && !field.is_string()) {
    const size_t value_width = name.ends_with("complex_val") ? width / 2 : width;
    for (const Number& value : proto.Numbers(name)) {
      uint64_t bits = field.is_real() ? wire::BitsOfReal(value.real, field) : value.integer;
      for (size_t i = 0; i < value_width; ++i, bits >>= 8) bytes += static_cast<char>(bits);
    }
  }
  size_t kept = std::clamp<size_t>(bytes.size() / width, 1, count);
  bytes.resize(kept * width);
  while (kept > 1 &&
         bytes.compare((kept - 1) * width, width, bytes, (kept - 2) * width, width) == 0)
    --kept;
  bytes.resize(kept * width);
  return bytes;
}

std::vector<std::string> StringElements(Field proto, size_t count) {
  std::vector<std::string> strings;
  if (const std::string content = proto.Child("tensor_content").String(); !content.empty()) {
    std::string_view rest = content;
    std::vector<uint64_t> sizes;
    while (sizes.size() < count) {
      const std::optional<uint64_t> size = wire::TakeVarint(rest);
      if (!size) return {content};
      sizes.push_back(*size);
    }
    for (const uint64_t size : sizes) {
      rest.remove_prefix(strings.emplace_back(rest.substr(0, size)).size());
    }
  } else {
    for (const Field value : proto.children("string_val")) strings.push_back(value.String());
  }
  strings.resize(std::clamp<size_t>(strings.size(), 1, count));
  while (strings.size() > 1 && strings.back() == strings[strings.size() - 2]) strings.pop_back();
  return strings;
}

std::vector<Field> FieldsNamed(Field message, std::string_view name) {
  std::vector<Field> fields;
  for (const Field field : message.children(name)) fields.push_back(field);
  return fields;
}

void AppendSized(std::string_view item, std::string& bytes) {
  bytes.append(std::to_string(item.size())).append(":").append(item);
}

// Encodes a value field by field. It serves the elements of resource and variant tensors.
std::string FieldBytes(Field value) {
  if (value.kind() != ValueKind::kMessage) return value.String();
  std::string bytes;
  if (value.message() == nullptr) return bytes;
  for (const FieldInfo& field : value.message()->fields) {
    if (field.message != nullptr || field.is_string()) {
      for (const Field item : value.children(field.name)) AppendSized(FieldBytes(item), bytes);
    } else {
      for (const Number& number : value.Numbers(field.name)) {
        const uint64_t bits =
            field.is_real() ? wire::BitsOfReal(number.real, field) : number.integer;
        AppendSized(std::to_string(bits), bytes);
      }
    }
    bytes += ';';
  }
  return bytes;
}

bool SameTensorProto(Field a, Field b) {
  Arena arena;
  return a.Child("dtype").Int() == b.Child("dtype").Int() &&
         std::ranges::equal(DecodeShape(a.Child("tensor_shape"), arena).dims,
                            DecodeShape(b.Child("tensor_shape"), arena).dims) &&
         CanonicalElements(a) == CanonicalElements(b);
}

bool SameNameAttrList(Field a, Field b) {
  return a.Child("name").String() == b.Child("name").String() && SameAttrMap(a, b);
}

}  // namespace

std::string CanonicalElements(Field tensor) {
  Arena arena;
  const auto dtype = static_cast<DataType>(tensor.Child("dtype").Int());
  const Shape shape = {false, DecodeShape(tensor.Child("tensor_shape"), arena).dims};
  const std::optional<int64_t> count = shape.element_count();
  if (count == 0) return "";
  if (count && dtype == DataType::kString) {
    std::string bytes;
    for (const std::string& element : StringElements(tensor, *count)) AppendSized(element, bytes);
    return bytes;
  }
  if (!count || !IsValueType(dtype) || ElementSize(dtype) == 0) return FieldBytes(tensor);
  return NumericElements(tensor, dtype, *count);
}

bool SameAttrMap(Field a, Field b) {
  const auto by_key = [](Field message) {
    std::map<std::string, Field> values;
    for (const Field entry : message.children("attr"))
      values[entry.Child("key").String()] = entry.Child("value");
    return values;
  };
  return std::ranges::equal(by_key(a), by_key(b), [](const auto& x, const auto& y) {
    return x.first == y.first && SameAttrValue(x.second, y.second);
  });
}

bool SameAttrValue(Field a, Field b) {
  const Field list_a = a.Child("list");
  const Field list_b = b.Child("list");
  const auto items = [](Field value, Field list, std::string_view name) {
    return FieldsNamed(list ? list : value, name);
  };
  if (static_cast<bool>(list_a) != static_cast<bool>(list_b)) return false;
  for (const auto& [name, same] :
       {std::pair("tensor", &SameTensorProto), std::pair("func", &SameNameAttrList)}) {
    const std::vector<Field> of_a = items(a, list_a, name);
    if (!of_a.empty()) return std::ranges::equal(of_a, items(b, list_b, name), same);
  }
  Arena arena;
  return DecodeAttrValue(a, arena) == DecodeAttrValue(b, arena);
}

}  // namespace graphdef
