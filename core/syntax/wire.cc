#include "core/syntax/wire.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/text/bytes.h"
#include "core/text/quote.h"

namespace graphdef::wire {
namespace {

float FloatOf(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

// Protobuf prints a few digits if they read back as the same number, and otherwise all of them. It
// always prints all the digits of a subnormal float.
template <typename Real>
std::string RealText(Real value) {
  if (std::isnan(value)) return std::signbit(value) ? "-nan" : "nan";
  char text[32];
  const auto print = [&](int digits) {
    return std::to_chars(text, std::end(text), value, std::chars_format::general, digits).ptr;
  };
  char* end = print(std::numeric_limits<Real>::digits10);
  Real read_back = 0;
  std::from_chars(text, end, read_back);
  if (read_back != value ||
      (std::is_same_v<Real, float> && std::fpclassify(value) == FP_SUBNORMAL)) {
    end = print(std::numeric_limits<Real>::max_digits10);
  }
  return {text, end};
}

struct EscapedByte {
  char text[4] = {};
  uint8_t size = 0;
};

std::array<EscapedByte, 256> EscapeTable() {
  std::array<EscapedByte, 256> table;
  for (size_t byte = 0; byte < table.size(); ++byte) {
    const std::string literal = StringLiteral(std::string(1, static_cast<char>(byte)));
    table[byte].size = literal.copy(table[byte].text, literal.size() - 2, 1);
  }
  return table;
}

}  // namespace

std::optional<uint64_t> TakeNumber(std::string_view& bytes, Type type) {
  if (type == Type::kVarint) return TakeVarint(bytes);
  const size_t size = FixedSize(type);
  if (bytes.size() < size) return std::nullopt;
  uint64_t bits = 0;
  for (size_t i = size; i-- > 0;) bits = bits << 8 | static_cast<unsigned char>(bytes[i]);
  bytes.remove_prefix(size);
  return bits;
}

void AppendNumber(uint64_t bits, Type type, std::string& out) {
  if (type == Type::kVarint) {
    for (; bits >= 0x80; bits >>= 7) out += static_cast<char>(bits | 0x80);
    out += static_cast<char>(bits);
  } else {
    for (size_t i = 0; i < FixedSize(type); ++i) out += static_cast<char>(bits >> (8 * i));
  }
}

int64_t IntegerOf(uint64_t bits, const FieldInfo& field) {
  switch (field.type) {
    case FieldType::kBool:
      return bits != 0 ? 1 : 0;
    case FieldType::kInt32:
    case FieldType::kEnum:
      return static_cast<int32_t>(bits);
    case FieldType::kUint32:
      return static_cast<uint32_t>(bits);
    default:
      return static_cast<int64_t>(field.is_zigzag ? (bits >> 1) ^ -(bits & 1) : bits);
  }
}

double RealOf(uint64_t bits, const FieldInfo& field) {
  return field.type == FieldType::kFloat ? FloatOf(bits) : std::bit_cast<double>(bits);
}

uint64_t BitsOfInteger(int64_t value, const FieldInfo& field) {
  const auto bits = static_cast<uint64_t>(value);
  return field.is_zigzag ? (bits << 1) ^ static_cast<uint64_t>(value >> 63) : bits;
}

uint64_t BitsOfReal(double value, const FieldInfo& field) {
  return field.type == FieldType::kFloat ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                         : std::bit_cast<uint64_t>(value);
}

bool IsNanWithPayload(uint64_t bits, const FieldInfo& field) {
  if (!field.is_real()) return false;
  const double value = RealOf(bits, field);
  const double plain_nan = std::copysign(std::numeric_limits<double>::quiet_NaN(), value);
  return std::isnan(value) && bits != BitsOfReal(plain_nan, field);
}

std::string NumberText(uint64_t bits, const FieldInfo& field) {
  if (field.type == FieldType::kFloat) return RealText(FloatOf(bits));
  if (field.type == FieldType::kDouble) return RealText(std::bit_cast<double>(bits));
  if (field.type == FieldType::kUint64) return std::to_string(bits);
  if (field.type == FieldType::kBool) return bits != 0 ? "true" : "false";
  const int64_t value = IntegerOf(bits, field);
  const EnumInfo::Value* named =
      field.enumeration != nullptr ? field.enumeration->Find(static_cast<int32_t>(value)) : nullptr;
  return named != nullptr ? named->name : std::to_string(value);
}

void AppendEscaped(std::string_view bytes, std::string& out) {
  static const std::array<EscapedByte, 256> kTable = EscapeTable();
  const auto is_plain = [](unsigned char byte) { return kTable[byte].size == 1; };
  size_t plain = 0;
  for (; plain + kLanes <= bytes.size(); plain += kLanes) {
    const Bytes b = LoadBytes(&bytes[plain]);
    if (SignBits((b < ' ') | (b > '~') | (b == '"') | (b == '\'') | (b == '\\')) != 0) break;
  }
  if (std::ranges::all_of(bytes.substr(plain), is_plain)) {
    out += bytes;
    return;
  }
  const size_t start = out.size();
  out.resize(start + bytes.size() * sizeof(EscapedByte::text));
  char* next = out.data() + start;
  for (const unsigned char byte : bytes) {
    std::memcpy(next, kTable[byte].text, sizeof(EscapedByte::text));
    next += kTable[byte].size;
  }
  out.resize(next - out.data());
}

}  // namespace graphdef::wire
