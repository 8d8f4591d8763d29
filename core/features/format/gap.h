// The formatter's treatment of what lies between two tokens: white space and comments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef {

enum class Spacing : uint8_t { kNone, kSpace, kSpaceOrBreak, kBreak };

// A comment in the gap forces a line break, whatever the spacing.
struct GapLayout {
  Spacing spacing = Spacing::kBreak;  // kSpaceOrBreak follows the author
  size_t depth = 0;                   // of the next token, if it starts a line
  size_t comment_depth = 0;
  bool starts_line = false;  // no token precedes the gap on its first line
  bool blank_first = false;  // a blank line may come before the first comment or the token
  bool blank_last = false;   // a blank line may come right before the token
};

inline bool HasLineBreak(std::string_view text) {
  for (const char c : text) {
    if (c == '\n' || c == '\r') return true;
  }
  return false;
}

// Appends the formatted gap to `out`. Lines keep their ends, and new ones get `line_end`.
// A gap that holds anything but white space and `#` comments is appended as it is.
void AppendGap(std::string_view gap, const GapLayout& layout, std::string_view line_end,
               std::string& out);

}  // namespace graphdef
