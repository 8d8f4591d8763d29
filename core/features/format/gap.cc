#include "core/features/format/gap.h"

#include <algorithm>
#include <optional>

namespace graphdef {
namespace {

constexpr size_t kIndentWidth = 2;
constexpr std::string_view kBeforeTrailingComment = "  ";

bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

struct Line {
  std::string_view comment;
  std::string_view end;  // the line ending; empty on the gap's last line
};

// Removes the first line from `gap` and returns it. Returns nullopt if the line contains anything
// but white space and a comment.
std::optional<Line> TakeLine(std::string_view& gap) {
  while (!gap.empty() && IsBlank(gap.front())) gap.remove_prefix(1);
  Line line;
  if (gap.starts_with('#')) {
    // A comment ends only at `\n`, not at a lone `\r`.
    size_t size = std::min(gap.find('\n'), gap.size());
    if (gap[size - 1] == '\r') --size;
    line.comment = gap.substr(0, size);
    gap.remove_prefix(size);
    while (IsBlank(line.comment.back()) || line.comment.back() == '\r') {
      line.comment.remove_suffix(1);
    }
  }
  if (gap.empty()) return line;
  if (gap.front() != '\n' && gap.front() != '\r') return std::nullopt;
  line.end = gap.substr(0, gap.starts_with("\r\n") ? 2 : 1);
  gap.remove_prefix(line.end.size());
  return line;
}

bool IsPlainGap(std::string_view gap) {
  while (!gap.empty()) {
    if (!TakeLine(gap)) return false;
  }
  return true;
}

void AppendLines(std::string_view gap, const GapLayout& layout, std::string_view line_end,
                 std::string& out) {
  const auto end_line = [&](const Line& line) {
    out += line.comment;
    out += line.end.empty() ? line_end : line.end;
  };
  if (!layout.starts_line) {
    const Line line = TakeLine(gap).value_or(Line());
    if (!line.comment.empty()) out += kBeforeTrailingComment;
    end_line(line);
  }
  bool may_be_blank = layout.blank_first;
  std::string_view blank;  // line ending of a pending blank line, or empty
  while (!gap.empty()) {
    const Line line = TakeLine(gap).value_or(Line());
    if (line.comment.empty()) {
      if (may_be_blank && blank.empty()) blank = line.end;
      continue;
    }
    out += blank;
    out.append(layout.comment_depth * kIndentWidth, ' ');
    end_line(line);
    blank = {};
    may_be_blank = true;
  }
  if (layout.blank_last) out += blank;
  out.append(layout.depth * kIndentWidth, ' ');
}

}  // namespace

void AppendGap(std::string_view gap, const GapLayout& layout, std::string_view line_end,
               std::string& out) {
  if (!IsPlainGap(gap)) {
    out += gap;
  } else if (layout.starts_line || layout.spacing == Spacing::kBreak ||
             (layout.spacing == Spacing::kSpaceOrBreak && HasLineBreak(gap)) ||
             gap.find('#') != std::string_view::npos) {
    AppendLines(gap, layout, line_end, out);
  } else if (layout.spacing != Spacing::kNone) {
    out += ' ';
  }
}

}  // namespace graphdef
