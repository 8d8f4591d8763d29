// Formats a gap: the white space and comments between two tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef {

enum class Spacing : uint8_t { kNone, kSpace, kSpaceOrBreak, kBreak };

// How to format one gap. A comment in the gap forces a line break, regardless of `spacing`.
struct GapLayout {
  Spacing spacing = Spacing::kBreak;  // kSpaceOrBreak keeps an existing line break
  size_t depth = 0;                   // indent level of the next token, if it starts a line
  size_t comment_depth = 0;
  bool starts_line = false;  // the gap begins at the start of a line
  bool blank_first = false;  // allow a blank line before the first comment or the next token
  bool blank_last = false;   // allow a blank line directly before the next token
};

inline bool HasLineBreak(std::string_view text) {
  for (const char c : text) {
    if (c == '\n' || c == '\r') return true;
  }
  return false;
}

// Appends the formatted gap to `out`. Existing lines keep their line endings, and new lines end
// with `line_end`. A gap that contains anything but white space and `#` comments is appended
// unchanged.
void AppendGap(std::string_view gap, const GapLayout& layout, std::string_view line_end,
               std::string& out);

}  // namespace graphdef
