#include "core/rewrite/node_comments.h"

#include <algorithm>
#include <string_view>

#include "core/rewrite/surroundings.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

constexpr std::string_view kWhiteSpace = " \t\r\n\v\f";

// These two take the text between two tokens, and the offset at which it starts.
Span CommentAfter(std::string_view gap, Offset offset) {
  const size_t size = gap.substr(0, gap.find('\n')).find_last_not_of(kWhiteSpace) + 1;
  return {offset, static_cast<Offset>(offset + size)};
}

Span CommentLines(std::string_view gap, Offset offset) {
  const size_t end = gap.rfind('\n') + 1;
  const size_t first = gap.substr(0, end).find_first_not_of(kWhiteSpace, gap.find('\n'));
  const size_t begin = first == std::string_view::npos ? end : gap.rfind('\n', first) + 1;
  return {static_cast<Offset>(offset + begin), static_cast<Offset>(offset + end)};
}

}  // namespace

NodeComments::NodeComments(const NodeSyntax& node) : tree_(node.tree()) {
  Lexer lexer(tree_.text);
  Token token = lexer.Next();
  const Offset start = tree_.base + token.span.begin;
  lines_.push_back({.tokens = {start, start}, .above = {start, start}});
  for (; token.kind != TokenKind::kEnd; token = lexer.Next()) {
    const Span span{tree_.base + token.span.begin, tree_.base + token.span.end};
    const Offset previous_end = lines_.back().tokens.end;
    const std::string_view gap = tree_.Text({previous_end, span.begin});
    has_block_comment_ |= gap.find("/*") != std::string_view::npos;
    if (gap.find('\n') != std::string_view::npos) {
      lines_.back().after = CommentAfter(gap, previous_end);
      lines_.push_back({.tokens = span, .above = CommentLines(gap, previous_end)});
    }
    lines_.back().tokens.end = span.end;
  }
  const Offset end = lines_.back().tokens.end;
  lines_.back().after =
      CommentAfter(lines_.size() > 1 ? tree_.text.substr(end - tree_.base) : "", end);
}

std::vector<NodeComments::Line>::const_iterator NodeComments::LineAt(Offset offset) const {
  return std::ranges::partition_point(lines_,
                                      [&](const Line& line) { return line.tokens.end <= offset; });
}

bool NodeComments::AreOn(Field field) const {
  const Span span = field.span();
  for (auto line = LineAt(span.begin); line != lines_.end() && line->tokens.begin < span.end;
       ++line) {
    if (!line->above.empty() || !line->after.empty()) return true;
  }
  return has_block_comment_;
}

const NodeComments::Line* NodeComments::OwnLine(Field field) const {
  const Span span = field.span();
  const Offset end = tree_.base + RestAfter(tree_.text, span.end - tree_.base).separator_end;
  const Line& line = *LineAt(span.begin);
  return !has_block_comment_ && line.tokens == Span{span.begin, end} ? &line : nullptr;
}

}  // namespace graphdef
