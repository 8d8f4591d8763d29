// The white space and comments around a field.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/syntax/lexer.h"
#include "core/text/span.h"

namespace graphdef {

// What precedes `offset` on its line; absent unless that is only white space.
std::optional<std::string_view> IndentBefore(std::string_view text, Offset offset);

// The comment lines directly above the field that starts at `offset`, from the first `#` up to
// the field. A blank line ends them, and so does a file's `# proto-` header.
Span CommentsAbove(std::string_view text, Offset offset);

// What follows a field on its line.
struct LineRest {
  Offset separator_end = 0;  // past the field's `,` or `;`, if that is on the line
  Offset next = 0;           // the next token, or else the line's end
  bool has_comment = false;
  bool ends_line = false;  // no token follows
};
LineRest RestAfter(std::string_view text, Offset offset);

// What goes with the field at `span`: its separator and blanks, or its whole line with any comment
// if no other field is on it.
Span RemovalSpan(std::string_view text, Span span);

Token TokenAfter(std::string_view text, Offset offset);
Token LastToken(std::string_view text, Span span);  // kEnd if there is none

// Swaps the indent of each line but the first, and writes each line end as `line_end`.
std::string Reindented(std::string_view text, std::string_view from, std::string_view to,
                       std::string_view line_end);

}  // namespace graphdef
