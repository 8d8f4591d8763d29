#include "core/rewrite/copy_field.h"

#include <fmt/core.h>

#include "core/rewrite/edit_set.h"
#include "core/rewrite/surroundings.h"
#include "core/syntax/lexer.h"

namespace graphdef {

WrittenMessage WrittenAt(Field message) { return {message.span().begin, message.value_span()}; }

WrittenMessage WrittenAt(const Document& document, const Container& container) {
  const Tree opener = document.Parse(*container.opener);
  WrittenMessage message = WrittenAt(opener.field());
  const Block& closer = document.BlockAt(document.SpanOf(container).end - 1);
  message.value.end =
      document.SpanOf(closer).begin + Lexer(document.TextOf(closer)).Next().span.end;
  return message;
}

std::string CopyValue(std::string_view text, WrittenMessage message,
                      std::span<const TextEdit> edits, Destination destination) {
  return Reindented(EditedExcerpt(text, message.value, edits),
                    IndentBefore(text, message.begin).value_or(""), destination.indent,
                    destination.line_end);
}

std::string CopyField(std::string_view text, WrittenMessage message, std::string_view name,
                      std::span<const TextEdit> edits, Destination destination) {
  const Span comments = CommentsAbove(text, message.begin);
  return fmt::format("{}{} {}",
                     Reindented(text.substr(comments.begin, comments.size()),
                                IndentBefore(text, message.begin).value_or(""), destination.indent,
                                destination.line_end),
                     name, CopyValue(text, message, edits, destination));
}

}  // namespace graphdef
