// Single values in protobuf's binary format, and their spelling in the text format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/syntax/message_info.h"

namespace graphdef::wire {

enum class Type : uint8_t { kVarint, kFixed64, kDelimited, kGroupStart, kGroupEnd, kFixed32 };

inline constexpr size_t kMaxVarintSize = 10;

// Protobuf refuses to parse binary messages that are nested deeper than this.
inline constexpr int kMaxNesting = 100;

// Returns the wire type of one value of `field`, whether or not the field is packed.
inline Type TypeOf(const FieldInfo& field) {
  switch (field.type) {
    case FieldType::kMessage:
    case FieldType::kString:
    case FieldType::kBytes:
      return Type::kDelimited;
    case FieldType::kFloat:
      return Type::kFixed32;
    case FieldType::kDouble:
      return Type::kFixed64;
    default:
      return field.is_fixed64 ? Type::kFixed64 : Type::kVarint;
  }
}

inline uint32_t FixedSize(Type type) { return type == Type::kFixed32 ? 4 : 8; }

// Removes a varint from the start of `bytes`. Returns nullopt if it is incomplete or too long.
inline std::optional<uint64_t> TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size() && i < kMaxVarintSize; ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    value |= static_cast<uint64_t>(byte & 0x7f) << (7 * i);
    if (byte >= 0x80) continue;
    bytes.remove_prefix(i + 1);
    return value;
  }
  return std::nullopt;
}

// The functions below hold a number as its `bits`: the value of a varint, or the four or eight
// bytes of a fixed-size value.

// Removes a number of the given type from the start of `bytes`. Returns nullopt if there is none.
std::optional<uint64_t> TakeNumber(std::string_view& bytes, Type type);
void AppendNumber(uint64_t bits, Type type, std::string& out);

int64_t IntegerOf(uint64_t bits, const FieldInfo& field);  // for integer, bool and enum fields
double RealOf(uint64_t bits, const FieldInfo& field);      // for float and double fields
uint64_t BitsOfInteger(int64_t value, const FieldInfo& field);
uint64_t BitsOfReal(double value, const FieldInfo& field);

// Maps the integer key of a map entry to a number that sorts as protobuf sorts the keys.
inline int64_t SortKeyOf(int64_t key, const FieldInfo& field) {
  return field.type == FieldType::kUint64 ? key ^ INT64_MIN : key;
}

// Returns whether the number is a NaN that the text format's `nan` and `-nan` cannot spell.
bool IsNanWithPayload(uint64_t bits, const FieldInfo& field);

// Returns the number as protobuf prints it, except that a negative NaN keeps its sign.
std::string NumberText(uint64_t bits, const FieldInfo& field);

// Appends `bytes` as protobuf prints them between the quotes of a string literal.
void AppendEscaped(std::string_view bytes, std::string& out);

}  // namespace graphdef::wire
