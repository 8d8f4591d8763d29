// Copying a message from one text into another, with its comments.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/document/document.h"

namespace graphdef {

// Where a message is written.
struct WrittenMessage {
  Offset begin = 0;  // of its field's name, or of its value in a list
  Span value;        // with its braces
};
WrittenMessage WrittenAt(Field message);
WrittenMessage WrittenAt(const Document& document, const Container& container);

struct Destination {
  std::string_view indent;
  std::string_view line_end;
};

// The message's value, with those of the sorted `edits` that lie in it. The first line is not
// indented, and the last is not ended.
std::string CopyValue(std::string_view text, WrittenMessage message,
                      std::span<const TextEdit> edits, Destination destination);

// Likewise, as a field `name` under the comments that are above the message.
std::string CopyField(std::string_view text, WrittenMessage message, std::string_view name,
                      std::span<const TextEdit> edits, Destination destination);

}  // namespace graphdef
