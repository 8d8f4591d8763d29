// A Draft describes the half-typed text around the cursor. It is built from tokens, without the
// parser, because the parser may skip the incomplete field that the user is typing.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/document.h"

namespace graphdef::completion {

// A field with a value, or one element of a list.
struct DraftField {
  const FieldInfo* info = nullptr;       // null for the root and for a field not in the schema
  const MessageInfo* message = nullptr;  // the value's type
  // Set if this field is a Container. `children` then omits the fields in other blocks.
  const Container* container = nullptr;
  const DraftField* parent = nullptr;
  std::vector<const DraftField*> children;
  std::string_view value;  // source text of a scalar, or of a message's opening bracket

  bool Is(std::string_view name) const { return info != nullptr && info->name == name; }
  std::string String() const;  // the decoded value; empty if it is not a string
  const DraftField* Child(std::string_view name) const;  // the last child with this name, or null
  std::string StringOf(std::string_view child) const;    // empty if there is no such child
};

inline bool IsText(const FieldInfo& field) {
  return field.type == FieldType::kString || field.type == FieldType::kBytes;
}

class Draft {
 public:
  Draft(const Document& document, Offset cursor);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const Container& container() const;  // the innermost container that encloses `message`
  Span ValueSpan(const DraftField& scalar) const;

  // The message that contains the cursor. Null where nothing can be completed, as in a comment.
  const DraftField* message = nullptr;
  // The field whose value is at the cursor; its `info` is never null. Null if the cursor is at a
  // field name.
  const DraftField* field = nullptr;

  Span span;               // the word at the cursor, or the contents of the string there
  std::string_view typed;  // the part of `span` before the cursor
  char quote = 0;          // the string's opening quote, or 0 outside a string
  bool quote_is_closed = false;
  bool touches_colon = false;  // the cursor directly follows a colon, as in `type:`
  bool value_follows = false;  // the word is a field name that already has a value
  // The cursor is on the line where `message` opens, so completions use a one-line layout.
  bool on_opening_line = false;

 private:
  class Reader;

  std::string text_;
  Offset base_ = 0;  // where `text_` starts in the document
  std::deque<DraftField> fields_;
};

}  // namespace graphdef::completion
