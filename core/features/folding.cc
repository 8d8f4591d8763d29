#include "core/features/folding.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/features/support/blocks.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

// Finds folds by matching brackets within each block, so it also works on text that has syntax
// errors or is not a graph.
class FoldFinder {
 public:
  FoldFinder(const Document& document, size_t limit) : document_(document), limit_(limit) {}

  bool full() const { return levels_.size() == 1 && count_ >= limit_; }

  void Add(const Block& block) {
    const std::string_view text = document_.TextOf(block);
    const Offset base = document_.SpanOf(block).begin;
    // A container that lacks its closing bracket ends at the last token before this block.
    size_t outer = DepthOf(*block.after);
    if (block.role == BlockRole::kOpener) --outer;
    if (block.role == BlockRole::kCloser) ++outer;
    CloseDownTo(outer);

    Lexer lexer(text);
    for (Offset end = 0;;) {
      const Token token = lexer.Next();
      const bool is_end = token.kind == TokenKind::kEnd;
      AddComments(text.substr(end, (is_end ? text.size() : token.span.begin) - end), base + end);
      if (is_end) break;
      end = token.span.end;
      last_token_ = base + token.span.begin;
      if (IsOpeningBracket(token.symbol)) {
        const size_t level = open_.size() - std::min(outer, open_.size());
        open_.push_back({level < levels_.size() ? LineOf(last_token_) : 0, level});
      } else if (IsClosingBracket(token.symbol) && !open_.empty() &&
                 (open_.size() > outer || block.role == BlockRole::kCloser)) {
        Close(last_token_, /*keep_in_view=*/true);
      }
    }
    CloseDownTo(DepthOf(*block.after));
  }

  std::vector<Fold> Finish() {
    CloseDownTo(0);
    std::vector<Fold> folds;
    for (const std::vector<Fold>& level : levels_) {
      folds.insert(folds.end(), level.begin(), level.end());
    }
    // Editors show only one fold per starting line, so keep the longest.
    std::ranges::sort(folds, [](const Fold& a, const Fold& b) {
      return a.first_line != b.first_line ? a.first_line < b.first_line : a.last_line > b.last_line;
    });
    const auto same_line = [](const Fold& a, const Fold& b) {
      return a.first_line == b.first_line;
    };
    folds.erase(std::unique(folds.begin(), folds.end(), same_line), folds.end());
    folds.resize(std::min(folds.size(), limit_));
    return folds;
  }

 private:
  struct OpenBracket {
    uint32_t line;
    size_t level;  // nesting depth; 0 for a container or a field directly inside one
  };

  uint32_t LineOf(Offset offset) const {
    return document_.PositionOf(offset, ColumnUnit::kByte).line;
  }

  void CloseDownTo(size_t depth) {
    while (open_.size() > depth) Close(last_token_, /*keep_in_view=*/false);
  }

  void Close(Offset at, bool keep_in_view) {
    const OpenBracket bracket = open_.back();
    open_.pop_back();
    if (bracket.level >= levels_.size()) return;
    const uint32_t line = LineOf(at);
    if (line > bracket.line) Keep({bracket.line, keep_in_view ? line - 1 : line}, bracket.level);
  }

  void AddComments(std::string_view gap, Offset base) {
    std::optional<Fold> run;
    for (size_t at = gap.find('#'); at != std::string_view::npos;
         at = gap.find('#', gap.find('\n', at))) {
      const uint32_t line = LineOf(base + at);
      if (last_token_ != kNoToken && !run && gap.find('\n') > at && line == LineOf(last_token_)) {
        continue;  // skip a comment that follows a token on the same line
      }
      if (run && run->last_line + 1 == line) {
        run->last_line = line;
        continue;
      }
      if (run) Keep(*run, 0);
      run = Fold{line, line, true};
    }
    if (run) Keep(*run, 0);
  }

  void Keep(const Fold& fold, size_t level) {
    if (fold.last_line <= fold.first_line) return;
    levels_[level].push_back(fold);
    ++count_;
    while (count_ > limit_ && levels_.size() > 1) {
      count_ -= levels_.back().size();
      levels_.pop_back();
    }
  }

  static constexpr Offset kNoToken = UINT32_MAX;

  const Document& document_;
  size_t limit_;
  std::vector<std::vector<Fold>> levels_ = std::vector<std::vector<Fold>>(kMaxNesting);
  size_t count_ = 0;
  std::vector<OpenBracket> open_;
  Offset last_token_ = kNoToken;
};

}  // namespace

std::vector<Fold> Folds(const Document& document, size_t limit, const Interrupt& interrupt) {
  FoldFinder finder(document, limit);
  for (const Block* block : document.blocks()) {
    interrupt.Poll();
    // Once the limit is reached, skip fields but still read the brackets of containers, so that the
    // open containers get their last lines.
    if (!finder.full() || block->role != BlockRole::kField) finder.Add(*block);
  }
  return finder.Finish();
}

}  // namespace graphdef
