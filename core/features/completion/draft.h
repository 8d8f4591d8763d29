// The half-typed text around the cursor. It is read from tokens alone, since the parser may give
// up on just the field that is being written.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/document.h"

namespace graphdef::completion {

// A field with a value, or one element of a list.
struct DraftField {
  const FieldInfo* info = nullptr;       // null if the schema lacks it, and for the root
  const MessageInfo* message = nullptr;  // the value's type
  const Container* container = nullptr;  // if it is one, `children` lacks those of other blocks
  const DraftField* parent = nullptr;
  std::vector<const DraftField*> children;
  std::string_view value;  // as written: a scalar, or a message's opening bracket

  bool Is(std::string_view name) const { return info != nullptr && info->name == name; }
  std::string String() const;                            // decoded; empty if the value is no string
  const DraftField* Child(std::string_view name) const;  // the last; null if there is none
  std::string StringOf(std::string_view child) const;    // empty if there is none
};

inline bool IsText(const FieldInfo& field) {
  return field.type == FieldType::kString || field.type == FieldType::kBytes;
}

class Draft {
 public:
  Draft(const Document& document, Offset cursor);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const Container& container() const;  // the innermost around `message`

  // Around the cursor. Null where nothing can be completed, as in a comment.
  const DraftField* message = nullptr;
  // Whose value is at the cursor; it has `info`. Null where a field's name is.
  const DraftField* field = nullptr;

  Span span;               // the word at the cursor, or the inside of its string
  std::string_view typed;  // the part of that before the cursor
  char quote = 0;          // that opens the string
  bool quote_is_closed = false;
  bool touches_colon = false;    // `type:` with no space yet
  bool value_follows = false;    // the word is the name of a whole field
  bool on_opening_line = false;  // of `message`, which is then being written on one line

 private:
  class Reader;

  std::string text_;
  std::deque<DraftField> fields_;
};

}  // namespace graphdef::completion
