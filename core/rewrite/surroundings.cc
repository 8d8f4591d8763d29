#include "core/rewrite/surroundings.h"

#include <algorithm>

namespace graphdef {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kLineEnds = "\r\n";

Offset Clamped(std::string_view text, size_t position) {
  return static_cast<Offset>(std::min(position, text.size()));
}

Offset SkipBlanks(std::string_view text, Offset offset) {
  return Clamped(text, text.find_first_not_of(kBlanks, offset));
}

}  // namespace

std::optional<std::string_view> IndentBefore(std::string_view text, Offset offset) {
  const size_t begin = text.substr(0, offset).find_last_not_of(kBlanks) + 1;
  if (begin > 0 && kLineEnds.find(text[begin - 1]) == std::string_view::npos) return std::nullopt;
  return text.substr(begin, offset - begin);
}

Span CommentsAbove(std::string_view text, Offset offset) {
  Span comments{offset, offset};
  while (const auto indent = IndentBefore(text, comments.begin)) {
    const size_t line_start = comments.begin - indent->size();
    if (line_start == 0) break;
    const Offset above = Clamped(text, text.substr(0, line_start - 1).rfind('\n') + 1);
    const Offset first = SkipBlanks(text, above);
    if (text[first] != '#' || text.substr(first).starts_with("# proto-")) break;
    comments.begin = first;
  }
  return comments;
}

LineRest RestAfter(std::string_view text, Offset offset) {
  LineRest rest{.separator_end = offset, .next = SkipBlanks(text, offset)};
  const auto at = [&](char c) { return rest.next < text.size() && text[rest.next] == c; };
  if (at(',') || at(';')) {
    rest.separator_end = rest.next + 1;
    rest.next = SkipBlanks(text, rest.separator_end);
  }
  rest.has_comment = at('#');
  if (rest.has_comment) rest.next = Clamped(text, text.find_first_of(kLineEnds, rest.next));
  rest.ends_line = rest.next == text.size() || at('\r') || at('\n');
  return rest;
}

Span RemovalSpan(std::string_view text, Span span) {
  const LineRest rest = RestAfter(text, span.end);
  if (const auto indent = IndentBefore(text, span.begin); indent && rest.ends_line) {
    const size_t line_end = text.substr(rest.next).starts_with("\r\n") ? 2 : 1;
    return {static_cast<Offset>(span.begin - indent->size()), Clamped(text, rest.next + line_end)};
  }
  if (!rest.ends_line && text[rest.next] != ']') return {span.begin, rest.next};
  while (span.begin > 0 && text[span.begin - 1] == ' ') --span.begin;
  return {span.begin, rest.separator_end};
}

Token TokenAfter(std::string_view text, Offset offset) {
  Lexer lexer(text);
  lexer.Seek(offset);
  return lexer.Next();
}

Token LastToken(std::string_view text, Span span) {
  Lexer lexer(text.substr(0, span.end));
  lexer.Seek(span.begin);
  Token last;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    last = token;
  }
  return last;
}

bool SameTokens(std::string_view a, std::string_view b) {
  Lexer first(a);
  Lexer second(b);
  while (true) {
    const Token token = first.Next();
    if (first.Text(token) != second.Text(second.Next())) return false;
    if (token.kind == TokenKind::kEnd) return true;
  }
}

std::string Reindented(std::string_view text, std::string_view from, std::string_view to,
                       std::string_view line_end) {
  std::string result;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    const std::string_view line = text.substr(0, end);
    result += line.ends_with('\r') ? line.substr(0, end - 1) : line;
    result += line_end;
    text.remove_prefix(end + 1);
    if (text.starts_with(from)) text.remove_prefix(from.size());
    if (!text.starts_with('\r') && !text.starts_with('\n')) result += to;
  }
  return result += text;
}

}  // namespace graphdef
