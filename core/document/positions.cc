// Converts between offsets and line/column positions. A Document has no table of line starts: it
// stores only the line on which each block starts.
#include <algorithm>

#include "core/document/document.h"
#include "core/syntax/characters.h"

namespace graphdef {
namespace {

constexpr size_t kLargeBlock = 4096;
constexpr size_t kShortCount = 512;

// The start of the line is usually only a few bytes back, so this searches backwards.
size_t StartOfLastLine(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && text[start - 1] != '\n' && text[start - 1] != '\r') --start;
  return start;
}

// Returns the offset just past the first line break at or after `at`. That line break must exist.
size_t NextLine(std::string_view text, size_t at) {
  uint32_t columns = UINT32_MAX;
  at += SkipColumns(text.substr(at), columns, ColumnUnit::kByte);
  return at + (text.substr(at).starts_with("\r\n") ? 2 : 1);
}

}  // namespace

uint32_t Document::line_count() const { return lines_.back() + 1; }

Offset Document::LineStart(uint32_t line) const {
  if (line == 0) return 0;
  if (line > lines_.back()) return size();
  // Find the block that contains the line break just before `line`.
  const size_t index = std::lower_bound(lines_.begin(), lines_.end(), line) - lines_.begin() - 1;
  const std::string_view text = TextOf(*blocks_[index]);
  if (line == lines_[index + 1] && text.ends_with('\n')) return offsets_[index + 1];
  const std::scoped_lock lock(line_cursor_mutex_);
  size_t at = 0;
  uint32_t current = lines_[index];
  if (line_cursor_.block == blocks_[index] && line_cursor_.position.line <= line) {
    at = line_cursor_.offset - offsets_[index];
    current = line_cursor_.position.line;
  }
  for (; current < line; ++current) at = NextLine(text, at);
  line_cursor_ = {blocks_[index], static_cast<Offset>(offsets_[index] + at), {line, 0}};
  return line_cursor_.offset;
}

uint32_t Document::Columns(Span span, ColumnUnit unit) const {
  uint32_t columns = span.size();
  auto it = std::partition_point(non_ascii_.begin(), non_ascii_.end(), [&](const Block* block) {
    return SpanOf(*block).end <= span.begin;
  });
  for (; it != non_ascii_.end() && SpanOf(**it).begin < span.end; ++it) {
    const Offset base = SpanOf(**it).begin;
    const Offset begin = std::max(span.begin, base);
    const std::string_view part = TextOf(**it).substr(begin - base, span.end - begin);
    columns -= part.size() - CountColumns(part, unit);
  }
  return columns;
}

Position Document::PositionOf(Offset offset, ColumnUnit unit) const {
  offset = std::min(offset, size());
  const Block& block = BlockAt(offset);
  const Offset base = offsets_[block.index];
  const std::string_view text = TextOf(block);
  if (offset > base && text.substr(offset - base - 1).starts_with("\r\n")) --offset;

  // Move an offset inside a multi-byte character back to the character's start, because column
  // counts can only be added at character boundaries.
  for (size_t back = 1; !block.ascii && back <= 3 && back <= offset - base; ++back) {
    if (CharacterLength(text.substr(offset - base - back)) <= back) continue;
    offset -= back;
    break;
  }

  // Near the start of a block, counting from there is quicker than sharing the cursor.
  if (const std::string_view before = text.substr(0, offset - base);
      before.size() <= kShortCount && block.ascii) {
    const size_t line_start = StartOfLastLine(before);
    if (line_start > 0 || base == 0 || TextOf(*blocks_[block.index - 1]).ends_with('\n')) {
      return {lines_[block.index] + Measure(before).line_breaks,
              static_cast<uint32_t>(before.size() - line_start)};
    }
  }

  const std::scoped_lock lock(cursor_mutex_);
  // Callers alternate between findings in one large block and their notes in other blocks, which
  // overwrites `cursor_`. Restore the position that was cached for the large block.
  if (large_block_cursor_.block == &block) cursor_ = large_block_cursor_;
  const bool resumes = cursor_.block == &block && cursor_.unit == unit;
  const Offset from = resumes ? cursor_.offset : base;
  const Span between = {std::min(from, offset), std::max(from, offset)};
  const uint32_t breaks = Measure(text.substr(between.begin - base, between.size())).line_breaks;
  Position position = resumes ? cursor_.position : Position{lines_[block.index], 0};
  position.line += from < offset ? breaks : -breaks;
  if (cursor_.block != nullptr && cursor_.unit == unit && cursor_.position.line == position.line) {
    position.column = cursor_.offset < offset
                          ? cursor_.position.column + Columns({cursor_.offset, offset}, unit)
                          : cursor_.position.column - Columns({offset, cursor_.offset}, unit);
  } else {
    const Offset start = StartOfLastLine(text.substr(0, offset - base));
    position.column = Columns({start > 0 ? base + start : LineStart(position.line), offset}, unit);
  }
  cursor_ = {&block, offset, position, unit};
  if (text.size() > kLargeBlock) large_block_cursor_ = cursor_;

  return position;
}

Offset Document::OffsetOf(Position position, ColumnUnit unit) const {
  Offset offset = LineStart(position.line);
  for (size_t i = BlockAt(offset).index; i < blocks_.size(); ++i) {
    const Offset rest = offsets_[i + 1] - offset;
    if (blocks_[i]->ascii && lines_[i] == lines_[i + 1] && rest <= position.column) {
      position.column -= rest;
      offset += rest;
      continue;
    }
    offset += SkipColumns(TextOf(*blocks_[i]).substr(offset - offsets_[i]), position.column, unit);
    if (offset < offsets_[i + 1]) break;
  }
  return offset;
}

Span Document::LineSpan(uint32_t line) const {
  const Offset begin = LineStart(line);
  if (line >= lines_.back()) return {begin, size()};
  const Offset end = LineStart(line + 1) - 1;
  return {begin, end > begin && Text({end - 1, end + 1}) == "\r\n" ? end - 1 : end};
}

Offset Document::byte_order_mark_size() const {
  return Text({0, kByteOrderMark.size()}) == kByteOrderMark ? kByteOrderMark.size() : 0;
}

std::string_view Document::line_end() const {
  return line_count() > 1 && LineStart(1) - LineSpan(0).end == 2 ? "\r\n" : "\n";
}

}  // namespace graphdef
