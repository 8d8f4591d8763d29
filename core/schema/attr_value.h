// Decoded attr values. They point into an Arena and are cheap to copy.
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

// A decoded TensorShapeProto, not validated. A dimension of -1 is unknown.
struct Shape {
  static constexpr size_t kMaxRank = 254;  // TensorFlow's limit.

  bool unknown_rank = true;
  std::span<const int64_t> dims;

  // Returns nullopt if the rank or a dimension is unknown, or if the count overflows.
  std::optional<int64_t> element_count() const;
};
std::string ToString(const Shape& shape);  // Returns, for example, [?,3], [] or <unknown>.

// A summary of a TensorProto with what the rules and shape inference need. It stays small however
// large the tensor is.
struct Tensor {
  static constexpr int64_t kMaxKeptElements = 256;
  static constexpr int64_t kMaxKeptReals = 8;

  DataType dtype = DataType::kUnknown;
  uint32_t content_size = 0;  // The decoded size of `tensor_content`, in bytes.
  Shape shape;
  // All elements. Set only for a valid integer or bool tensor with at most kMaxKeptElements.
  std::optional<std::span<const int64_t>> integers;
  // All elements, or null. Set only for a valid float or double tensor with at most kMaxKeptReals.
  const double* reals = nullptr;
  uint32_t value_count = 0;         // The number of entries in the `*_val` field for `dtype`.
  bool has_foreign_values = false;  // The `*_val` field of another dtype has entries.
  // `tensor_content` has a bool other than 0 or 1, or string lengths that do not match its size.
  bool has_bad_content = false;
  bool has_wide_value = false;  // An entry is out of range for `dtype`.
};

struct FuncValue {
  std::string_view name;
  std::span<const Attr> attrs;  // Sorted by name.
};

enum class AttrKind : uint8_t {
  kNone,  // An empty `value {}`, or an empty list.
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
std::string_view AttrKindName(AttrKind kind);   // The type name in an OpDef, such as "int".
std::string_view AttrKindField(AttrKind kind);  // The field name in an AttrValue, such as "i".

// A decoded AttrValue. A scalar is stored as a list of one item. An accessor that does not match
// `kind` returns an empty span.
struct AttrValue {
  const void* items = nullptr;
  uint32_t size = 0;
  AttrKind kind = AttrKind::kNone;
  bool is_list = false;
  // The list has items of several kinds. `items` holds only those of `kind`.
  bool is_mixed = false;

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

  // Returns whether this value is a placeholder, or a func with a placeholder among its attrs.
  bool HasPlaceholder() const;

  template <typename T>
  std::span<const T> As(AttrKind wanted) const {
    return {static_cast<const T*>(items), kind == wanted ? size : 0};
  }
};
// Returns true if the values are known to be equal. A Tensor keeps only a few elements, so two
// large tensors compare as different; SameAttrValue in attr_equality.h reads all their elements.
bool operator==(const AttrValue& a, const AttrValue& b);

struct Attr {
  std::string_view name;
  AttrValue value;
};
const AttrValue* FindAttr(std::span<const Attr> attrs, std::string_view name);

// Each Decode function takes a field whose value is the corresponding protobuf message.
AttrValue DecodeAttrValue(Field value, Arena& arena);
Attr DecodeAttr(Field map_entry, Arena& arena);
Shape DecodeShape(Field shape, Arena& arena);
Tensor DecodeTensor(Field tensor, Arena& arena);

// Formats the contents of `value { ... }` on one line, such as `list { i: 1 i: 2 }`. Returns
// nullopt if the value contains a tensor, because a Tensor does not keep all its elements.
std::optional<std::string> AttrValueText(const AttrValue& value);

}  // namespace graphdef
