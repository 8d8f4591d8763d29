// Byte ranges of a text, and edits made of them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

using Offset = uint32_t;

// Half-open. Unless a name says otherwise, offsets count from the start of the document.
struct Span {
  Offset begin = 0;
  Offset end = 0;

  Offset size() const { return end - begin; }
  bool empty() const { return begin == end; }
  // Includes the end, as a cursor just after a word is still on it.
  bool Touches(Offset offset) const { return begin <= offset && offset <= end; }
  bool operator==(const Span&) const = default;
};

struct TextEdit {
  Span span;
  std::string text;

  bool operator==(const TextEdit&) const = default;
};

// All edits refer to `text` and must not overlap. Insertions at one offset keep their order.
std::string ApplyEdits(std::string_view text, std::vector<TextEdit> edits);

}  // namespace graphdef
