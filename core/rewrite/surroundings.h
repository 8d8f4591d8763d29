// The white space and comments around a field.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/syntax/lexer.h"
#include "core/text/span.h"

namespace graphdef {

// Returns the text between the start of the line and `offset`, or nullopt if that text is not all
// white space.
std::optional<std::string_view> IndentBefore(std::string_view text, Offset offset);

// Returns the comment lines directly above the field that starts at `offset`, from the first `#` up
// to the field. The upward search stops at a blank line or a `# proto-` file header.
Span CommentsAbove(std::string_view text, Offset offset);

// Describes the rest of a line after a field.
struct LineRest {
  Offset separator_end = 0;  // end of the field's `,` or `;`, if it has one on this line
  Offset next = 0;           // start of the next token on this line, or else the end of the line
  bool has_comment = false;
  bool ends_line = false;  // no other token follows on this line
};
LineRest RestAfter(std::string_view text, Offset offset);

// Returns the text to delete when removing the field at `span`: the field with its separator and
// spaces or, if no other field is on the line, the whole line including any comment.
Span RemovalSpan(std::string_view text, Span span);

Token TokenAfter(std::string_view text, Offset offset);
Token LastToken(std::string_view text, Span span);  // returns a kEnd token if `span` has no tokens

bool SameTokens(std::string_view a, std::string_view b);  // ignores white space and comments

// Changes the indent `from` to `to` on every line but the first, and changes every line ending to
// `line_end`.
std::string Reindented(std::string_view text, std::string_view from, std::string_view to,
                       std::string_view line_end);

}  // namespace graphdef
