#include "core/analysis/suppressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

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

}  // namespace

bool CanBeSuppressed(const Finding& finding) {
  const std::string_view code = finding.code;
  return code != "syntax" &&
         (finding.severity != Severity::kError ||
          (code != "unknown-field" && code != "invalid-value" && code != "duplicate-field"));
}

bool IsSuppression(const Fix& fix) { return fix.title.starts_with(kSuppressTitle); }

bool Suppressions::Apply(const Splice& splice) {
  is_read_ = false;
  if (!marked_) return false;
  const std::unordered_set<const Block*> removed(splice.removed.begin(), splice.removed.end());
  bool changed =
      std::erase_if(*marked_, [&](const Block* block) { return removed.contains(block); }) > 0;
  for (const Block* block : splice.added) {
    if (!IsMarked(document_, *block)) continue;
    marked_->push_back(block);
    changed = true;
  }
  return changed;
}

bool Suppressions::Covers(const Finding& finding) {
  if (!is_read_) ReadAll();
  if (covered_.empty() || !CanBeSuppressed(finding)) return false;
  const Offset at = finding.span.begin;
  const auto covers = [&](std::string_view code) {
    const auto entry = covered_.find(code);
    if (entry == covered_.end()) return false;
    const std::vector<Span>& spans = entry->second;
    const auto span = std::partition_point(spans.begin(), spans.end(),
                                           [&](Span other) { return other.end <= at; });
    return span != spans.end() && span->begin <= at;
  };
  // A comment that covers every code by mistake must not hide the warning about that mistake.
  return (finding.code != kInvalidSuppression && covers("")) || covers(finding.code);
}

const std::vector<SuppressionComment>& Suppressions::comments() {
  if (!is_read_) ReadAll();
  return comments_;
}

void Suppressions::ReadAll() {
  if (!marked_) {
    marked_.emplace();
    for (const Block* block : document_.blocks()) {
      if (IsMarked(document_, *block)) marked_->push_back(block);
    }
  }
  covered_.clear();
  comments_.clear();
  for (const Block* block : *marked_) Read(*block);
  for (auto& [code, spans] : covered_) spans = Merged(std::move(spans));
  is_read_ = true;
}

// Reads the block's suppression comments. It searches only between tokens, so a `#` inside a string
// is never mistaken for a comment.
void Suppressions::Read(const Block& block) {
  const std::string_view text = document_.TextOf(block);
  const Offset base = document_.SpanOf(block).begin;
  Lexer lexer(text);
  Token token = lexer.Next();
  const Span first_token = {base + token.span.begin, base + token.span.end};
  for (size_t gap = 0;; gap = token.span.end, token = lexer.Next()) {
    const std::string_view before = text.substr(0, token.span.begin);
    for (size_t hash = before.find('#', gap); hash != std::string_view::npos;) {
      const size_t end = std::min(before.find('\n', hash), before.size());
      const bool trails = gap > 0 && before.find('\n', gap) >= hash;
      ReadComment(block, {static_cast<Offset>(hash), static_cast<Offset>(end)}, first_token,
                  base + token.span.begin, trails);
      hash = before.find('#', end);
    }
    if (token.kind == TokenKind::kEnd) return;
  }
}

void Suppressions::ReadComment(const Block& block, Span comment, Span first_token,
                               Offset next_token, bool trails) {
  std::optional<SuppressionComment> parsed =
      ParseSuppressionComment(document_.TextOf(block).substr(comment.begin, comment.size()),
                              document_.SpanOf(block).begin + comment.begin);
  if (!parsed) return;
  const SuppressionComment& directive = comments_.emplace_back(std::move(*parsed));
  if (!directive.has_known_verb()) return;

  Span covered = {0, document_.size() + 1};
  if (directive.verb == "ignore") {
    const Offset on_line = trails ? directive.begin : next_token;
    covered = document_.LineSpan(document_.PositionOf(on_line, ColumnUnit::kByte).line);
    if (covered.Touches(first_token.begin)) {
      covered.end =
          std::max(covered.end, (block.role == BlockRole::kOpener ? document_.SpanOf(*block.after)
                                                                  : document_.SpanOf(block))
                                    .end);
    }
  }

  if (!directive.has_brackets()) covered_[""].push_back(covered);
  for (const std::string_view code : directive.codes)
    covered_[std::string(code)].push_back(covered);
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
