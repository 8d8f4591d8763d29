// Byte ranges in a text, and edits that replace such ranges.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

using Offset = uint32_t;

// A half-open byte range. Offsets are relative to the start of the document unless stated
// otherwise.
struct Span {
  Offset begin = 0;
  Offset end = 0;

  Offset size() const { return end - begin; }
  bool empty() const { return begin == end; }
  // Returns whether `offset` is in the span or at its end, since a cursor just after a word counts
  // as being on the word.
  bool Touches(Offset offset) const { return begin <= offset && offset <= end; }
  bool operator==(const Span&) const = default;
};

struct TextEdit {
  Span span;
  std::string text;

  bool operator==(const TextEdit&) const = default;
};

// Returns `text` with `edits` applied. All spans refer to the original `text` and must not overlap.
// Insertions at the same offset keep their order.
std::string ApplyEdits(std::string_view text, std::vector<TextEdit> edits);

}  // namespace graphdef
