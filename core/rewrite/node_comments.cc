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

// Returns the size of the indentation of the line of `text` that holds `at`.
size_t IndentationAt(std::string_view text, size_t at) {
  const size_t begin = text.rfind('\n', at) + 1;
  return text.find_first_not_of(" \t", begin) - begin;
}

// Returns the size of the comment that starts `gap`, with the lines that continue it: those that
// are indented by more than `indentation`. A suppression applies to the next field wherever it
// starts, so it continues nothing.
size_t SizeOfContinuedComment(std::string_view gap, size_t indentation) {
  size_t end = gap.find('\n');
  for (size_t next = 0; (next = gap.find('\n', end + 1)) != std::string_view::npos; end = next) {
    const std::string_view line = gap.substr(end + 1, next - end - 1);
    const size_t start = line.find_first_not_of(kWhiteSpace);
    if (start == std::string_view::npos || start <= indentation ||
        line.find("graphdef-ls:") != std::string_view::npos) {
      break;
    }
  }
  return gap.substr(0, end).find_last_not_of(kWhiteSpace) + 1;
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
      Span after = CommentAfter(gap, previous_end);
      if (!after.empty()) {
        const size_t indentation =
            std::max(IndentationAt(tree_.text, previous_end - tree_.base - 1),
                     IndentationAt(tree_.text, token.span.begin));
        after.end = static_cast<Offset>(after.begin + SizeOfContinuedComment(gap, indentation));
      }
      lines_.back().after = after;
      lines_.push_back(
          {.tokens = span, .above = CommentLines(gap.substr(after.size()), after.end)});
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
