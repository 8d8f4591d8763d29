// TensorFlow's element types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// May hold any value of TensorFlow's DataType enum. Only the values used in this code are named.
enum class DataType : int32_t {
  kUnknown = 0,  // DT_INVALID
  kFloat = 1,
  kDouble = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kQint8 = 11,
  kQuint8 = 12,
  kQint32 = 13,
  kBfloat16 = 14,
  kQint16 = 15,
  kQuint16 = 16,
  kUint16 = 17,
  kComplex128 = 18,
  kHalf = 19,
  kResource = 20,
  kVariant = 21,
  kUint32 = 22,
  kUint64 = 23,
  kInt4 = 29,
  kUint4 = 30,
};

inline constexpr int32_t kRefOffset = 100;

inline bool IsRef(DataType type) { return static_cast<int32_t>(type) > kRefOffset; }

inline DataType WithoutRef(DataType type) {
  return IsRef(type) ? static_cast<DataType>(static_cast<int32_t>(type) - kRefOffset) : type;
}

inline DataType WithRef(DataType type) {
  if (IsRef(type) || type == DataType::kUnknown) return type;
  return static_cast<DataType>(static_cast<int32_t>(type) + kRefOffset);
}

// Returns whether an output of type `produced` may be connected to an input of type `expected`.
inline bool Feeds(DataType produced, DataType expected) {
  return produced == expected || WithoutRef(produced) == expected;
}

// Returns whether a `type` attr may hold `type`: it must be defined, and not DT_INVALID or a ref.
bool IsValueType(DataType type);

// Returns the enum name, such as "DT_FLOAT_REF", or the number if the type has no name.
std::string DataTypeName(DataType type);
// Returns the name used in TensorFlow's error messages, such as "float_ref".
std::string ShortDataTypeName(DataType type);
std::optional<DataType> DataTypeFromName(std::string_view name);  // Takes a name such as DT_FLOAT.

// Returns the bytes per element in `tensor_content`, or 0 for strings, resources and variants.
int ElementSize(DataType type);

// Returns the name of the TensorProto field for elements of this type, such as "float_val".
std::string_view ValueFieldOf(DataType type);

}  // namespace graphdef
