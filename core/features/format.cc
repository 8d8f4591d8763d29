#include "core/features/format.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/features/format/gap.h"
#include "core/features/support/blocks.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

// Returns, for each opening bracket of a block in order, whether its contents go on separate lines.
// That is true if the source has a line break between the brackets, and for a container, whose
// closing bracket is in another block.
std::vector<bool> UnfoldedBrackets(std::string_view text) {
  std::vector<bool> unfolded;
  std::vector<size_t> open;
  size_t on_earlier_lines = 0;  // how many brackets in `open` were opened on an earlier line
  Lexer lexer(text);
  Offset end = 0;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (HasLineBreak(text.substr(end, token.span.begin - end))) on_earlier_lines = open.size();
    end = token.span.end;
    if (IsOpeningBracket(token.symbol)) {
      open.push_back(unfolded.size());
      unfolded.push_back(true);
    } else if (IsClosingBracket(token.symbol) && !open.empty()) {
      unfolded[open.back()] = open.size() <= on_earlier_lines;
      open.pop_back();
      on_earlier_lines = std::min(on_earlier_lines, open.size());
    }
  }
  return unfolded;
}

// Tracks the grammar through error-free text, and decides the white space before each token.
class Layouter {
 public:
  explicit Layouter(const Container& container) {
    for (const Container* open = &container; open != nullptr; open = open->outer()) {
      brackets_.insert(brackets_.begin(), {.is_list = open->is_list(), .unfolded = true});
    }
  }

  void StartBlock(std::string_view text) {
    unfolded_ = UnfoldedBrackets(text);
    opened_ = 0;
  }

  GapLayout Before(const Token& token) {
    const GapLayout layout = Decide(token);
    previous_ = token;
    if (IsOpeningBracket(token.symbol)) ++opened_;
    return layout;
  }

  GapLayout BeforeEnd() const { return {.comment_depth = depth(), .blank_first = true}; }

 private:
  struct Bracket {
    bool is_list = false;
    bool unfolded = false;
  };
  enum class Expected : uint8_t { kItem, kRestOfBracketedName, kValue };

  size_t depth() const { return brackets_.size() - 1; }
  bool AfterOpener() const { return IsOpeningBracket(previous_.symbol); }

  // Returns the layout for a gap inside a field. A continuation line is indented one more level.
  GapLayout Continue(Spacing spacing) const {
    return {.spacing = spacing, .depth = depth() + 1, .comment_depth = depth() + 1};
  }

  GapLayout Decide(const Token& token) {
    if (expected_ == Expected::kRestOfBracketedName) {
      if (token.symbol == ']') expected_ = Expected::kValue;
      return Continue(Spacing::kNone);
    }
    if (IsClosingBracket(token.symbol)) return Close();
    if (token.symbol == ':' || token.symbol == ',' || token.symbol == ';' ||
        previous_.symbol == '-') {
      return Continue(Spacing::kNone);
    }
    const bool is_string = token.kind == TokenKind::kString;
    if (is_string && previous_.kind == TokenKind::kString) return Continue(Spacing::kSpaceOrBreak);
    if (expected_ == Expected::kValue) {
      GapLayout layout = Continue(is_string ? Spacing::kSpaceOrBreak : Spacing::kSpace);
      if (IsOpeningBracket(token.symbol)) layout.depth = layout.comment_depth = depth();
      StartValue(token);
      return layout;
    }
    const GapLayout layout = BeforeItem(token);
    if (brackets_.back().is_list) {
      StartValue(token);
    } else {
      expected_ = token.symbol == '[' ? Expected::kRestOfBracketedName : Expected::kValue;
    }
    return layout;
  }

  // Returns the layout for the gap before a field or a list element.
  GapLayout BeforeItem(const Token& token) const {
    const Bracket& bracket = brackets_.back();
    Spacing spacing = Spacing::kBreak;
    if (!bracket.unfolded) {
      spacing = bracket.is_list && AfterOpener() ? Spacing::kNone : Spacing::kSpace;
    } else if (bracket.is_list && !AfterOpener() && !IsOpeningBracket(token.symbol)) {
      spacing = Spacing::kSpaceOrBreak;  // keep the author's line breaks in a list of numbers
    }
    return {.spacing = spacing,
            .depth = depth(),
            .comment_depth = depth(),
            .blank_first = !AfterOpener(),
            .blank_last = true};
  }

  void StartValue(const Token& token) {
    expected_ = Expected::kItem;
    if (!IsOpeningBracket(token.symbol)) return;
    brackets_.push_back({.is_list = token.symbol == '[', .unfolded = unfolded_[opened_]});
  }

  GapLayout Close() {
    const Bracket bracket = brackets_.back();
    GapLayout layout{.comment_depth = depth(), .blank_first = !AfterOpener()};
    if (depth() > 0) brackets_.pop_back();
    layout.depth = depth();
    if (!bracket.unfolded) {
      layout.spacing = bracket.is_list || AfterOpener() ? Spacing::kNone : Spacing::kSpace;
    }
    expected_ = Expected::kItem;
    return layout;
  }

  std::vector<Bracket> brackets_;  // the root message, then each open bracket
  Expected expected_ = Expected::kItem;
  Token previous_;
  std::vector<bool> unfolded_;
  size_t opened_ = 0;
};

// Formats a run of consecutive error-free blocks.
class RunFormatter {
 public:
  RunFormatter(const Document& document, const Block& first, std::string_view line_end,
               std::vector<TextEdit>& edits)
      : document_(document),
        line_end_(line_end),
        edits_(edits),
        layouter_(ContainerBefore(document, first)),
        gap_begin_(document.SpanOf(first).begin) {
    starts_file_ = gap_begin_ == 0;
    if (starts_file_) {
      gap_begin_ = document.byte_order_mark_size();
      return;
    }
    const Block& before = *document.blocks()[first.index - 1];
    starts_mid_line_ = !HasLineBreak(document.Text({gap_begin_ - 1, gap_begin_}));
    follows_opener_ = before.role == BlockRole::kOpener;
  }

  void Add(const Block& block) {
    text_ = document_.TextOf(block);
    base_ = document_.SpanOf(block).begin;
    has_edit_ = false;
    layouter_.StartBlock(text_);
    Lexer lexer(text_);
    for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
      FormatGap(base_ + token.span.begin, layouter_.Before(token));
      gap_begin_ = base_ + token.span.end;
    }
  }

  void Finish() {
    const Offset end = base_ + text_.size();
    // Keep the last gap if a block outside this run follows on the same line.
    if (end == document_.size() || HasLineBreak(Gap(end))) FormatGap(end, layouter_.BeforeEnd());
  }

 private:
  std::string_view Gap(Offset end) {
    if (gap_begin_ >= base_) return text_.substr(gap_begin_ - base_, end - gap_begin_);
    straddling_gap_ = document_.Text({gap_begin_, end});
    return straddling_gap_;
  }

  void FormatGap(Offset end, GapLayout layout) {
    if (std::exchange(is_first_gap_, false)) {
      if (starts_mid_line_) return;
      layout.starts_line = true;
      if (starts_file_ || follows_opener_) layout.blank_first = false;
    }
    const std::string_view gap = Gap(end);
    formatted_.clear();
    AppendGap(gap, layout, line_end_, formatted_);
    if (formatted_ == gap) return;
    // Merge the changes of a block into one edit, to limit the number of edits. Only the block's
    // first gap can start before `base_`.
    if (std::exchange(has_edit_, true)) {
      TextEdit& edit = edits_.back();
      edit.text += text_.substr(edit.span.end - base_, gap_begin_ - edit.span.end);
      edit.text += formatted_;
      edit.span.end = end;
    } else {
      edits_.push_back({{gap_begin_, end}, formatted_});
    }
  }

  const Document& document_;
  std::string_view line_end_;
  std::vector<TextEdit>& edits_;
  Layouter layouter_;
  Offset gap_begin_;
  bool starts_file_ = false;
  bool starts_mid_line_ = false;
  bool follows_opener_ = false;
  bool is_first_gap_ = true;

  std::string_view text_;  // text of the current block
  Offset base_ = 0;
  bool has_edit_ = false;
  std::string straddling_gap_;
  std::string formatted_;
};

std::optional<Problem> FirstError(const Document& document, const Block& block) {
  if (!block.has_problems) return std::nullopt;
  for (Problem& problem : document.Parse(block).problems) {
    if (problem.is_error()) return std::move(problem);
  }
  return std::nullopt;
}

}  // namespace

Formatting Format(const Document& document, Span span) {
  Formatting result;
  const std::string_view line_end = document.line_end();
  std::optional<RunFormatter> run;
  for (const Block* block : BlocksIn(document, span)) {
    std::optional<Problem> error = FirstError(document, *block);
    if (!error && !block->damaged && block->role != BlockRole::kJunk) {
      if (!run) run.emplace(document, *block, line_end, result.edits);
      run->Add(*block);
      continue;
    }
    if (run) run->Finish();
    run.reset();
    if (error) result.skipped.push_back(std::move(*error));
  }
  if (run) run->Finish();
  return result;
}

}  // namespace graphdef
