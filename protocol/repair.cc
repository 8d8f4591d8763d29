#include "protocol/repair.h"

#include <charconv>
#include <string_view>

namespace graphdef {
namespace {

constexpr size_t kEscapeLength = 6;

// The code unit of the `\uXXXX` that `text` starts with, or 0.
unsigned EscapedUnit(std::string_view text) {
  if (text.size() < kEscapeLength || !text.starts_with("\\u")) return 0;
  unsigned unit = 0;
  const char* end = text.data() + kEscapeLength;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : 0;
}

bool IsHighSurrogate(unsigned unit) { return (unit & 0xfc00) == 0xd800; }
bool IsLowSurrogate(unsigned unit) { return (unit & 0xfc00) == 0xdc00; }

// The length of the well-formed multi-byte character that `text` starts with, or 0.
size_t SequenceLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  unsigned code = lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool overlong = code < (length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80);
  return overlong || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : length;
}

}  // namespace

void RepairJsonText(std::string& json) {
  for (size_t at = 0; at < json.size();) {
    const std::string_view rest = std::string_view(json).substr(at);
    const unsigned unit = EscapedUnit(rest);
    if (IsHighSurrogate(unit) && IsLowSurrogate(EscapedUnit(rest.substr(kEscapeLength)))) {
      at += 2 * kEscapeLength;
    } else if (IsHighSurrogate(unit) || IsLowSurrogate(unit)) {
      json.replace(at, kEscapeLength, "\\ufffd");
    } else if (rest[0] == '\\') {
      at += 2;
    } else if (static_cast<unsigned char>(rest[0]) < 0x80) {
      ++at;
    } else if (const size_t length = SequenceLength(rest); length > 0) {
      at += length;
    } else {
      json[at] = '?';
    }
  }
}

}  // namespace graphdef
