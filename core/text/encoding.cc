#include "core/text/encoding.h"

#include <algorithm>

#include "core/text/bytes.h"

namespace graphdef {
namespace {

size_t Width(size_t character_length, ColumnUnit unit) {
  if (unit == ColumnUnit::kByte) return character_length;
  return unit == ColumnUnit::kUtf16 && character_length == 4 ? 2 : 1;
}

size_t StepLength(std::string_view text) { return std::max<size_t>(CharacterLength(text), 1); }

}  // namespace

size_t CharacterLength(std::string_view text) {
  if (text.empty()) return 0;
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(text[i]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  if (length == 0 || text.size() < length) return 0;
  // The range of the second byte excludes overlong forms, surrogates and values above U+10FFFF.
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

bool IsValidUtf8(std::string_view text) {
  while (text.size() >= kLanes && SignBits(LoadBytes(text.data())) == 0) text.remove_prefix(kLanes);
  while (!text.empty() && static_cast<unsigned char>(text[0]) < 0x80) text.remove_prefix(1);
  while (const size_t length = CharacterLength(text)) text.remove_prefix(length);
  return text.empty();
}

size_t CountColumns(std::string_view text, ColumnUnit unit) {
  if (unit == ColumnUnit::kByte) return text.size();
  size_t columns = 0;
  while (!text.empty()) {
    const bool ascii = text.size() >= kLanes && SignBits(LoadBytes(text.data())) == 0;
    const size_t length = ascii ? kLanes : StepLength(text);
    columns += ascii ? kLanes : Width(length, unit);
    text.remove_prefix(length);
  }
  return columns;
}

size_t SkipColumns(std::string_view text, uint32_t& columns, ColumnUnit unit) {
  size_t at = 0;
  while (at < text.size() && columns > 0) {
    if (columns >= kLanes && text.size() - at >= kLanes &&
        SignBits(LoadBytes(text.data() + at) <= '\r') == 0) {
      at += kLanes;
      columns -= kLanes;
      continue;
    }
    const size_t length = StepLength(text.substr(at));
    if (text[at] == '\n' || text[at] == '\r' || Width(length, unit) > columns) break;
    columns -= Width(length, unit);
    at += length;
  }
  return at;
}

TextMeasure Measure(std::string_view text) {
  TextMeasure measure;
  size_t at = 0;
  Bytes seen{};
  while (text.size() - at > kLanes) {
    Bytes breaks{};  // Counts line breaks per lane. A lane overflows above 127.
    for (int round = 0; round < 127 && text.size() - at > kLanes; ++round, at += kLanes) {
      const Bytes bytes = LoadBytes(text.data() + at);
      breaks -= (bytes == '\n') | ((bytes == '\r') & (LoadBytes(text.data() + at + 1) != '\n'));
      seen |= bytes;
    }
    for (size_t lane = 0; lane < kLanes; ++lane) measure.line_breaks += breaks[lane];
  }
  measure.ascii = SignBits(seen) == 0;
  for (; at < text.size(); ++at) {
    const bool lone_return = text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n');
    measure.line_breaks += text[at] == '\n' || lone_return;
    measure.ascii &= static_cast<unsigned char>(text[at]) < 0x80;
  }
  return measure;
}

}  // namespace graphdef
