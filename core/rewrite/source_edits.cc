#include "core/rewrite/source_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/rewrite/surroundings.h"
#include "core/syntax/lexer.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// Like IndentBefore, but copies only the few bytes before `offset`, because a whole file may be a
// single huge line.
std::optional<std::string> IndentAt(const Document& document, Offset offset) {
  constexpr Offset kReach = 256;
  const std::string before = document.Text({offset - std::min(offset, kReach), offset});
  return std::optional<std::string>(IndentBefore(before, before.size()));
}

char CharacterAt(const Document& document, Offset offset) {
  return document.Text({offset, offset + 1})[0];
}

}  // namespace

bool SpansLines(Field field) { return field.value_text().find('\n') != std::string_view::npos; }

std::string OnOneLine(std::string_view text) {
  std::string line;
  Lexer lexer(text);
  Offset end = 0;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (!line.empty() && token.span.begin > end) line += ' ';
    line += lexer.Text(token);
    end = token.span.end;
  }
  return line;
}

std::string Unfolded(std::string_view fields, std::string_view indent, std::string_view line_end) {
  std::string out;
  Lexer lexer(fields);
  int depth = 0;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd;) {
    if (token.symbol == '}') --depth;
    out.append(indent).append(2 * std::max(depth, 0), ' ');
    const Offset begin = token.span.begin;
    // An output line ends after a brace, or after the value or list that follows a colon.
    bool in_value = false;
    bool in_list = false;
    Token last;
    do {
      last = token;
      token = lexer.Next();
      in_list = last.symbol == '[' || (in_list && last.symbol != ']');
      const bool ends_value = in_value && last.symbol != '-' && token.kind != TokenKind::kString;
      if (!in_list && (last.symbol == '{' || last.symbol == '}' || ends_value)) break;
      in_value |= last.symbol == ':';
    } while (token.kind != TokenKind::kEnd);
    if (last.symbol == '{') ++depth;
    out.append(fields.substr(begin, last.span.end - begin)).append(line_end);
  }
  return out;
}

TextEdit AppendFields(const Document& document, Field message, std::string_view fields) {
  const Offset closer = message.value_span().end - 1;
  const std::optional<std::string> closer_indent = IndentAt(document, closer);
  if (!closer_indent) {
    const char before = CharacterAt(document, closer - 1);
    return {{closer, closer}, fmt::format("{}{} ", before == ' ' ? "" : " ", fields)};
  }
  Field last;
  for (const Field child : message.children()) last = child;
  const std::string indent = (last ? IndentAt(document, last.name_span().begin) : std::nullopt)
                                 .value_or(*closer_indent + "  ");
  const auto line = static_cast<Offset>(closer - closer_indent->size());
  const bool compact = last.kind() == ValueKind::kMessage && !SpansLines(last);
  return {{line, line},
          compact ? fmt::format("{}{}{}", indent, fields, document.line_end())
                  : Unfolded(fields, indent, document.line_end())};
}

TextEdit InsertNodeBefore(const Document& document, const NodeSyntax& neighbour,
                          std::string_view fields) {
  const Field field = neighbour.field();
  const bool in_list = field.record().in_list;
  const std::string text =
      fmt::format("{}{}{{ {} }}", in_list ? "" : field.name(), in_list ? "" : " ", fields);
  const Offset begin = field.span().begin;
  const std::optional<std::string> indent = IndentAt(document, begin);
  if (in_list || !indent) return {{begin, begin}, text + (in_list ? ", " : " ")};
  // Comments at the top of the file are its header, so the new node goes below them.
  const Offset block = document.SpanOf(*neighbour.node().block).begin;
  const bool above_comments = block > 0 && CharacterAt(document, block - 1) == '\n';
  const Offset at = above_comments ? block : begin - indent->size();
  const bool one_line = !SpansLines(field);
  return {{at, at},
          one_line ? fmt::format("{}{}{}", *indent, text, document.line_end())
                   : Unfolded(text, *indent, document.line_end())};
}

TextEdit RemoveField(const Document& document, Field field) {
  const Block& block = document.BlockAt(field.span().begin);
  const std::string_view text = document.TextOf(block);
  const Offset base = document.SpanOf(block).begin;
  Span span{field.span().begin - base, field.span().end - base};
  const auto removal = [&](Span part) {
    return TextEdit{{base + part.begin, base + part.end}, ""};
  };
  const bool in_list = field.record().in_list;
  if (const Token next = TokenAfter(text, span.end);
      next.symbol == ',' || (next.symbol == ';' && !in_list)) {
    span.end = next.span.end;
  } else if (in_list) {
    const Token before = LastToken(text, {0, span.begin});
    return removal({before.symbol == ',' ? before.span.begin : span.begin, span.end});
  }
  const LineRest rest = RestAfter(text, span.end);
  if (rest.has_comment) return removal({span.begin, static_cast<Offset>(text.find('#', span.end))});
  span = RemovalSpan(text, span);
  // Also remove the spaces after the field, so that the line has no trailing white space.
  return removal({span.begin, std::max(span.end, rest.next)});
}

std::string AttrEntryText(std::string_view key, std::string_view value) {
  return fmt::format("attr {{ key: {} value {{ {}{}}} }}", StringLiteral(key), value,
                     value.empty() ? "" : " ");
}

}  // namespace graphdef
