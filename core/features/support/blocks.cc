#include "core/features/support/blocks.h"

#include "core/syntax/lexer.h"

namespace graphdef {

Span WrittenSpanOf(const Document& document, const Container& container) {
  Span span = document.SpanOf(container);
  if (container.opener == nullptr) return span;
  span.begin += Lexer(document.TextOf(*container.opener)).Next().span.begin;
  const Block& last = document.BlockAt(span.end - 1);
  Lexer lexer(document.TextOf(last));
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    span.end = document.SpanOf(last).begin + token.span.end;
  }
  return span;
}

}  // namespace graphdef
