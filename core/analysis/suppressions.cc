#include "core/analysis/suppressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/rules/suppression_comment.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

constexpr std::string_view kSuppressTitle = "Suppress ";

bool IsMarked(const Document& document, const Block& block) {
  return block.may_have_comment &&
         document.TextOf(block).find(kSuppressionMarker) != std::string_view::npos;
}

std::vector<Span> Merged(std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.begin < b.begin; });
  std::vector<Span> merged;
  for (const Span span : spans) {
    if (merged.empty() || merged.back().end < span.begin) merged.push_back(span);
    merged.back().end = std::max(merged.back().end, span.end);
  }
  return merged;
}

struct PlacedComment {
  SuppressionComment comment;
  Offset on_line = 0;      // An offset on the line that an `ignore` is about.
  Offset first_token = 0;  // Where the first token of the comment's block starts.
};

// Searches only between tokens, so a `#` inside a string is never mistaken for a comment.
std::vector<PlacedComment> SuppressionsIn(const Document& document, const Block& block) {
  const std::string_view text = document.TextOf(block);
  const Offset base = document.SpanOf(block).begin;
  std::vector<PlacedComment> comments;
  Lexer lexer(text);
  Token token = lexer.Next();
  const Offset first_token = base + token.span.begin;
  for (size_t gap = 0;; gap = token.span.end, token = lexer.Next()) {
    const std::string_view before = text.substr(0, token.span.begin);
    for (size_t hash = before.find('#', gap); hash != std::string_view::npos;) {
      const size_t end = std::min(before.find('\n', hash), before.size());
      const bool trails = gap > 0 && before.find('\n', gap) >= hash;
      const auto begin = static_cast<Offset>(base + hash);
      if (auto parsed = ParseSuppressionComment(text.substr(hash, end - hash), begin)) {
        comments.push_back(
            {std::move(*parsed), trails ? begin : base + token.span.begin, first_token});
      }
      hash = before.find('#', end);
    }
    if (token.kind == TokenKind::kEnd) return comments;
  }
}

Span LineAt(const Document& document, Offset offset) {
  return document.LineSpan(document.PositionOf(offset, ColumnUnit::kByte).line);
}

Span SpanCoveredBy(const PlacedComment& placed, const Document& document, const Block& block) {
  if (placed.comment.verb != "ignore") return {0, document.size() + 1};
  Span covered = LineAt(document, placed.on_line);
  if (!covered.Touches(placed.first_token)) return covered;
  const bool opens = block.role == BlockRole::kOpener;
  covered.end =
      std::max(covered.end, (opens ? document.SpanOf(*block.after) : document.SpanOf(block)).end);
  return covered;
}

}  // namespace

bool CanBeSuppressed(const Finding& finding) {
  const std::string_view code = finding.code;
  return code != "syntax" &&
         (finding.severity != Severity::kError ||
          (code != "unknown-field" && code != "invalid-value" && code != "duplicate-field"));
}

bool IsSuppression(const Fix& fix) { return fix.title.starts_with(kSuppressTitle); }

std::optional<Span> Suppressions::Apply(const Splice& splice) {
  of_always_read_.reset();
  of_block_.clear();
  last_asked_ = nullptr;
  if (!is_searched_) return std::nullopt;
  const bool had_comments = !marked_.empty();
  const bool had_marked_openers = marked_openers_ > 0;
  for (const Block* block : splice.removed) {
    if (marked_.erase(block) > 0 && block->role == BlockRole::kOpener) --marked_openers_;
  }
  bool affects_all =
      std::erase_if(always_read_, [&](const Block* block) { return !marked_.contains(block); }) > 0;
  for (const Block* block : splice.added) affects_all |= Mark(*block);
  if (!had_comments && marked_.empty()) return std::nullopt;

  // A comment on an opener covers the whole container, and these blocks can move its end.
  const auto may_move_container = [](const Block* block) {
    return block->role != BlockRole::kField || block->has_problems;
  };
  if (had_marked_openers || marked_openers_ > 0) {
    affects_all |= std::ranges::any_of(splice.removed, may_move_container) ||
                   std::ranges::any_of(splice.added, may_move_container);
  }
  if (affects_all) return Span{0, document_.size()};
  return Span{LineAt(document_, splice.new_span.begin).begin,
              LineAt(document_, splice.new_span.end).end};
}

bool Suppressions::Covers(const Finding& finding) {
  FindMarkedBlocks();
  if (marked_.empty() || !CanBeSuppressed(finding)) return false;
  const Offset at = finding.span.begin;
  if (const Block& block = document_.BlockAt(at); &block != last_asked_) {
    if (!of_always_read_) of_always_read_ = CoverageOf(always_read_);
    last_asked_ = &block;
    near_last_asked_ = {&*of_always_read_};
    for (const Block* near : BlocksThatMayCover(block)) {
      const auto [entry, is_new] = of_block_.try_emplace(near);
      if (is_new) entry->second = CoverageOf({&near, 1});
      near_last_asked_.push_back(&entry->second);
    }
  }
  const auto covers = [&](std::string_view code) {
    return std::ranges::any_of(near_last_asked_, [&](const Coverage* coverage) {
      const auto entry = coverage->find(code);
      if (entry == coverage->end()) return false;
      const auto span = std::ranges::upper_bound(entry->second, at, {}, &Span::end);
      return span != entry->second.end() && span->begin <= at;
    });
  };
  // A comment that covers every code by mistake must not hide the warning about that mistake.
  return (finding.code != kInvalidSuppression && covers("")) || covers(finding.code);
}

std::vector<Finding> Suppressions::Mistakes() {
  FindMarkedBlocks();
  std::vector<Finding> mistakes;
  for (const Block* block : always_read_) {
    for (const PlacedComment& placed : SuppressionsIn(document_, *block))
      CheckSuppressionComment(placed.comment, options_, mistakes);
  }
  return mistakes;
}

void Suppressions::FindMarkedBlocks() {
  if (std::exchange(is_searched_, true)) return;
  for (const Block* block : document_.blocks()) Mark(*block);
}

// Records the block if it may hold a suppression comment. Returns whether it is always read.
bool Suppressions::Mark(const Block& block) {
  if (!IsMarked(document_, block)) return false;
  marked_.insert(&block);
  if (block.role == BlockRole::kOpener) ++marked_openers_;
  for (const PlacedComment& placed : SuppressionsIn(document_, block)) {
    std::vector<Finding> mistakes;
    CheckSuppressionComment(placed.comment, options_, mistakes);
    if (placed.comment.verb == "ignore" && mistakes.empty()) continue;
    always_read_.push_back(&block);
    return true;
  }
  return false;
}

// A comment ends its line, so of the blocks that share a line with `block`, only the first and the
// last can have a comment about that line.
std::vector<const Block*> Suppressions::BlocksThatMayCover(const Block& block) const {
  const Span span = document_.SpanOf(block);
  const Span first_line = LineAt(document_, span.begin);
  const Span last_line = LineAt(document_, span.end - (span.empty() ? 0 : 1));
  std::vector<const Block*> blocks = {
      &block, &document_.BlockAt(first_line.begin),
      &document_.BlockAt(last_line.end - (last_line.empty() ? 0 : 1))};
  const Container* open = block.index > 0 ? document_.blocks()[block.index - 1]->after : nullptr;
  for (; open != nullptr; open = open->outer()) blocks.push_back(open->opener);
  std::erase_if(blocks, [&](const Block* other) { return !marked_.contains(other); });
  return blocks;
}

Suppressions::Coverage Suppressions::CoverageOf(std::span<const Block* const> blocks) const {
  Coverage coverage;
  for (const Block* block : blocks) {
    for (const PlacedComment& placed : SuppressionsIn(document_, *block)) {
      if (!placed.comment.has_known_verb()) continue;
      const Span covered = SpanCoveredBy(placed, document_, *block);
      if (!placed.comment.has_brackets()) coverage[""].push_back(covered);
      for (const std::string_view code : placed.comment.codes)
        coverage[std::string(code)].push_back(covered);
    }
  }
  for (auto& [code, spans] : coverage) spans = Merged(std::move(spans));
  return coverage;
}

std::optional<Fix> Suppressions::FixFor(const Finding& finding) const {
  if (!CanBeSuppressed(finding) || finding.unnecessary || finding.code == kInvalidSuppression)
    return std::nullopt;
  const Position position = document_.PositionOf(finding.span.begin, ColumnUnit::kByte);
  const Offset start =
      std::max(finding.span.begin - position.column, document_.byte_order_mark_size());
  std::string indent = document_.Text({start, start + 80});
  indent.resize(std::min(indent.find_first_not_of(" \t"), indent.size()));
  return Fix{fmt::format("{}{} here", kSuppressTitle, finding.code),
             {{{start, start},
               fmt::format("{}# {} ignore[{}]{}", indent, kSuppressionMarker, finding.code,
                           document_.line_end())}}};
}

}  // namespace graphdef
