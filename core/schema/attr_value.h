// Decoded attr values. They view an Arena, and are cheap to copy.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/schema/data_type.h"

namespace graphdef {

class Arena;
class Field;
struct Attr;

// A TensorShapeProto as written; -1 is an unknown dimension.
struct Shape {
  bool unknown_rank = true;
  std::span<const int64_t> dims;

  // Absent if anything is unknown, or the count overflows.
  std::optional<int64_t> element_count() const;
};
std::string ToString(const Shape& shape);  // [?,3], [] or <unknown>

// What checks and shape inference need of a TensorProto, however large it is.
struct Tensor {
  static constexpr int64_t kMaxKeptElements = 256;

  DataType dtype = DataType::kUnknown;
  uint32_t content_size = 0;  // of `tensor_content`, decoded
  Shape shape;
  // Every element, if the tensor is sound, holds integers or bools, and is small.
  std::optional<std::span<const int64_t>> integers;
  uint32_t value_count = 0;         // entries in the value field that fits `dtype`
  uint32_t fingerprint = 0;         // of all the values, to tell tensors apart
  bool has_foreign_values = false;  // entries in some other value field
  bool has_bad_content = false;     // bools other than 0 and 1, or string lengths that are off
  bool has_wide_value = false;      // an entry that `dtype` cannot hold
};

struct FuncValue {
  std::string_view name;
  std::span<const Attr> attrs;  // sorted by name
};

enum class AttrKind : uint8_t {
  kNone,  // `value {}`, or an empty list
  kString,
  kInt,
  kFloat,
  kBool,
  kType,
  kShape,
  kTensor,
  kFunc,
  kPlaceholder,
};
std::string_view AttrKindName(AttrKind kind);   // "int", as in an OpDef
std::string_view AttrKindField(AttrKind kind);  // "i", as in an AttrValue

// A scalar is stored as a list of one. The accessors of any other kind give empty spans.
struct AttrValue {
  const void* items = nullptr;
  uint32_t size = 0;
  AttrKind kind = AttrKind::kNone;
  bool is_list = false;
  bool is_mixed = false;  // a list that fills several fields; `items` has the first

  std::span<const std::string_view> strings() const {
    return As<std::string_view>(AttrKind::kString);
  }
  std::span<const int64_t> ints() const { return As<int64_t>(AttrKind::kInt); }
  std::span<const float> floats() const { return As<float>(AttrKind::kFloat); }
  std::span<const bool> bools() const { return As<bool>(AttrKind::kBool); }
  std::span<const DataType> types() const { return As<DataType>(AttrKind::kType); }
  std::span<const Shape> shapes() const { return As<Shape>(AttrKind::kShape); }
  std::span<const Tensor> tensors() const { return As<Tensor>(AttrKind::kTensor); }
  std::span<const FuncValue> funcs() const { return As<FuncValue>(AttrKind::kFunc); }
  std::string_view placeholder() const {
    return kind == AttrKind::kPlaceholder ? *static_cast<const std::string_view*>(items) : "";
  }

  // Also looks inside func values.
  bool HasPlaceholder() const;

  template <typename T>
  std::span<const T> As(AttrKind wanted) const {
    return {static_cast<const T*>(items), kind == wanted ? size : 0};
  }
};
bool operator==(const AttrValue& a, const AttrValue& b);

struct Attr {
  std::string_view name;
  AttrValue value;
};
const AttrValue* FindAttr(std::span<const Attr> attrs, std::string_view name);

// Each takes a field of the matching message type.
AttrValue DecodeAttrValue(Field value, Arena& arena);
Attr DecodeAttr(Field map_entry, Arena& arena);
Shape DecodeShape(Field shape, Arena& arena);
Tensor DecodeTensor(Field tensor, Arena& arena);

// The inside of `value { ... }` on one line, such as `list { i: 1 i: 2 }`. Absent for a value
// that holds a tensor, whose elements are not kept.
std::optional<std::string> AttrValueText(const AttrValue& value);

}  // namespace graphdef
