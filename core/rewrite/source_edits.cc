#include "core/rewrite/source_edits.h"

#include <fmt/core.h>

#include <optional>

#include "core/syntax/lexer.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// How far an edit looks for the start or end of its line. A file may be one line of any length.
constexpr Offset kReach = 256;

// The white space before `offset`, if nothing else is before it on its line.
std::optional<std::string> IndentAt(const Document& document, Offset offset) {
  const std::string before = document.Text({offset - std::min(offset, kReach), offset});
  const size_t last = before.find_last_not_of(" \t");
  if (last == std::string::npos) return before;
  return before[last] == '\n' ? std::optional(before.substr(last + 1)) : std::nullopt;
}

// The end of the white space after `offset`, and whether the line ends there.
struct Gap {
  Offset end = 0;
  Offset line_end_size = 0;
};

Gap GapAfter(const Document& document, Offset offset) {
  const std::string after = document.Text({offset, offset + kReach});
  const size_t blanks = std::min(after.find_first_not_of(" \t"), after.size());
  const std::string_view rest = std::string_view(after).substr(blanks);
  return {static_cast<Offset>(offset + blanks), rest.starts_with("\r\n") ? 2U
                                                : rest.starts_with('\n') ? 1U
                                                                         : 0U};
}

char CharacterAt(const Document& document, Offset offset) {
  return document.Text({offset, offset + 1})[0];
}

// The comma before a list's last element; absent for its only element.
std::optional<Offset> CommaBefore(const Document& document, Field element) {
  const Offset begin = element.value_span().begin;
  const Block& block = document.BlockAt(begin);
  const Offset from = element.name_span().empty()
                          ? document.SpanOf(*document.blocks()[block.index - 1]).begin
                          : element.name_span().begin;
  const std::string text = document.Text({from, begin});
  Lexer lexer(text);
  Token last;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next())
    last = token;
  return last.symbol == ',' ? std::optional(from + last.span.begin) : std::nullopt;
}

}  // namespace

std::string Unfolded(std::string_view fields, std::string_view indent, std::string_view line_end) {
  std::string out;
  Lexer lexer(fields);
  int depth = 0;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd;) {
    if (token.symbol == '}') --depth;
    out.append(indent).append(2 * std::max(depth, 0), ' ');
    const Offset begin = token.span.begin;
    // A line ends after a brace, or after the value or list that follows a colon.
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
  const bool compact =
      last.kind() == ValueKind::kMessage && last.value_text().find('\n') == std::string_view::npos;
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
  // The comments at the top of a file are its header, not the first node's.
  const Offset block = document.SpanOf(*neighbour.node().block).begin;
  const bool above_comments = block > 0 && CharacterAt(document, block - 1) == '\n';
  const Offset at = above_comments ? block : begin - indent->size();
  const bool one_line = field.value_text().find('\n') == std::string_view::npos;
  return {{at, at},
          one_line ? fmt::format("{}{}{}", *indent, text, document.line_end())
                   : Unfolded(text, *indent, document.line_end())};
}

TextEdit RemoveField(const Document& document, Field field) {
  Span span = field.span();
  Gap gap = GapAfter(document, span.end);
  const std::string after = document.Text({span.end, span.end + kReach});
  const Token next = Lexer(after).Next();
  if (next.symbol == ',' || (next.symbol == ';' && !field.record().in_list)) {
    gap = GapAfter(document, span.end + next.span.end);
  } else if (field.record().in_list) {
    return {{CommaBefore(document, field).value_or(span.begin), span.end}, ""};
  }
  span.end = gap.end;
  if (gap.line_end_size == 0) return {span, ""};
  if (const std::optional<std::string> indent = IndentAt(document, span.begin)) {
    return {{static_cast<Offset>(span.begin - indent->size()), span.end + gap.line_end_size}, ""};
  }
  while (CharacterAt(document, span.begin - 1) == ' ') --span.begin;
  return {span, ""};
}

std::string AttrEntryText(std::string_view key, std::string_view value) {
  return fmt::format("attr {{ key: {} value {{ {}{}}} }}", StringLiteral(key), value,
                     value.empty() ? "" : " ");
}

}  // namespace graphdef
