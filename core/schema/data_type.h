// TensorFlow's element types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Holds any number of the DataType enum; only those that code mentions have names here.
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

// Whether an edge may carry `produced` into an input of type `expected`.
inline bool Feeds(DataType produced, DataType expected) {
  return produced == expected || WithoutRef(produced) == expected;
}

// A defined type that a `type` attr may hold: neither DT_INVALID nor a ref.
bool IsValueType(DataType type);

std::string DataTypeName(DataType type);       // DT_FLOAT_REF; the number if it has no name
std::string ShortDataTypeName(DataType type);  // float_ref, as TensorFlow's messages have it
std::optional<DataType> DataTypeFromName(std::string_view name);  // DT_FLOAT

// Bytes per element in `tensor_content`; 0 for strings, resources and variants.
int ElementSize(DataType type);

// The repeated field of TensorProto that holds elements of this type.
std::string_view ValueFieldOf(DataType type);

}  // namespace graphdef
