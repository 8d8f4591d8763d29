// Copying a message from one text into another, with its comments.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/document/document.h"

namespace graphdef {

// The position of a message field in the source text.
struct WrittenMessage {
  Offset begin = 0;  // start of the field name, or of the value for a list element
  Span value;        // includes the braces
};
WrittenMessage WrittenAt(Field message);
WrittenMessage WrittenAt(const Document& document, const Container& container);

struct Destination {
  std::string_view indent;
  std::string_view line_end;
};

// Returns the text of the message's value, after applying the sorted `edits` that fall inside it.
// The result has no indent on its first line and no line ending on its last.
std::string CopyValue(std::string_view text, WrittenMessage message,
                      std::span<const TextEdit> edits, Destination destination);

// Like CopyValue, but returns a whole field called `name`, preceded by the comments above the
// original message.
std::string CopyField(std::string_view text, WrittenMessage message, std::string_view name,
                      std::span<const TextEdit> edits, Destination destination);

}  // namespace graphdef
