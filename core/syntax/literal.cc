#include "core/syntax/literal.h"

#include <strings.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "core/syntax/characters.h"

namespace graphdef {
namespace {

// Parses up to `most` digits starting at offset `at`, and advances `at` past them.
uint32_t TakeDigits(std::string_view text, size_t& at, size_t most, int base) {
  uint32_t value = 0;
  const std::string_view digits = text.substr(at, most);
  at += std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr -
        digits.data();
  return value;
}

std::string Utf8(uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string out(1, static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing))));
  for (int i = trailing - 1; i >= 0; --i)
    out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
  return out;
}

Escape DecodeUnicode(std::string_view source) {
  const size_t digits = source[1] == 'u' ? 4 : 8;
  size_t at = 2;
  uint32_t code = TakeDigits(source, at, digits, 16);
  if (at != 2 + digits || code > 0x1FFFFF) return {};
  if (code > 0x10FFFF) return {at, std::string(source.substr(0, at))};
  if (code >= 0xD800 && code < 0xDC00 && source.substr(at).starts_with("\\u")) {
    size_t end = at + 2;
    const uint32_t low = TakeDigits(source, end, 4, 16);
    if (low >= 0xDC00 && low < 0xE000) {
      code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
      at = end;
    }
  }
  return {at, Utf8(code)};
}

size_t SkipTrivia(std::string_view source, size_t at) {
  for (bool in_comment = false; at < source.size(); ++at) {
    in_comment = source[at] == '#' || (in_comment && source[at] != '\n');
    if (!in_comment && !IsSpace(source[at])) break;
  }
  return at;
}

bool TakeMinus(std::string_view& source) {
  if (!source.starts_with('-')) return false;
  source.remove_prefix(SkipTrivia(source, 1));
  return true;
}

std::optional<uint64_t> Magnitude(std::string_view digits) {
  const bool prefixed = digits.size() > 1 && digits[0] == '0';
  const int base = !prefixed ? 10 : (digits[1] | 0x20) == 'x' ? 16 : 8;
  if (base == 16) digits.remove_prefix(2);
  uint64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

Escape DecodeEscape(std::string_view source) {
  constexpr std::string_view kLetters = "abfnrtv\\?'\"";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\?'\"";
  if (source.size() < 2) return {};
  if (IsOctalDigit(source[1]) || (source[1] == 'x' && source.size() > 2 && IsHexDigit(source[2]))) {
    const bool hex = source[1] == 'x';
    size_t at = hex ? 2 : 1;
    const auto byte = static_cast<char>(TakeDigits(source, at, hex ? 2 : 3, hex ? 16 : 8));
    return {at, std::string(1, byte)};
  }
  if (const size_t i = kLetters.find(source[1]); i != std::string_view::npos) {
    return {2, std::string(1, kMeanings[i])};
  }
  return (source[1] | 0x20) == 'u' ? DecodeUnicode(source) : Escape();
}

std::string DecodeString(std::string_view source, size_t limit) {
  std::string out;
  size_t at = 0;
  while (at < source.size() && (source[at] == '"' || source[at] == '\'') && out.size() < limit) {
    const char quote = source[at++];
    while (at < source.size() && source[at] != quote && source[at] != '\n' && out.size() < limit) {
      const Escape escape = source[at] == '\\' ? DecodeEscape(source.substr(at)) : Escape();
      if (escape.length == 0) {
        out += source[at++];
      } else {
        out += escape.bytes;
        at += escape.length;
      }
    }
    at = SkipTrivia(source, at + 1);
  }
  if (out.size() > limit) out.resize(limit);
  return out;
}

std::optional<int64_t> DecodeInteger(std::string_view source, const FieldInfo& field) {
  if (field.type == FieldType::kBool) {
    if (source == "true" || source == "True" || source == "t") return 1;
    if (source == "false" || source == "False" || source == "f") return 0;
  } else if (field.type == FieldType::kEnum) {
    if (const EnumInfo::Value* value = field.enumeration->Find(source)) return value->number;
  }
  const bool negative = TakeMinus(source);
  uint64_t most = 0;
  switch (field.type) {
    case FieldType::kBool:
    case FieldType::kUint32:
    case FieldType::kUint64:
      if (negative) return std::nullopt;
      most = field.type == FieldType::kBool     ? 1
             : field.type == FieldType::kUint32 ? UINT32_MAX
                                                : UINT64_MAX;
      break;
    case FieldType::kInt64:
      most = uint64_t{INT64_MAX} + negative;
      break;
    default:
      most = uint64_t{INT32_MAX} + negative;
  }
  const std::optional<uint64_t> magnitude = Magnitude(source);
  if (!magnitude || *magnitude > most) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - *magnitude : *magnitude);
}

std::optional<double> DecodeFloat(std::string_view source) {
  const double sign = TakeMinus(source) ? -1 : 1;
  const auto is = [&](std::string_view word) {
    return source.size() == word.size() &&
           strncasecmp(source.data(), word.data(), word.size()) == 0;
  };
  if (is("inf") || is("infinity")) return sign * std::numeric_limits<double>::infinity();
  if (is("nan")) return std::copysign(std::numeric_limits<double>::quiet_NaN(), sign);
  if (source.empty() || (!IsDigit(source[0]) && source[0] != '.')) return std::nullopt;
  if (source.size() > 1 && source[0] == '0' && IsDigit(source[1])) return std::nullopt;
  if ((source.back() | 0x20) == 'f') source.remove_suffix(1);
  double value = 0;
  const char* const end = source.data() + source.size();
  const auto [stop, error] = std::from_chars(source.data(), end, value);
  if (stop != end) return std::nullopt;
  // Protobuf rounds an out-of-range number to infinity or zero, as strtod does.
  if (error != std::errc()) value = std::strtod(std::string(source).c_str(), nullptr);
  return sign * value;
}

}  // namespace graphdef
