// Counts lines and columns in UTF-8 text the way editors do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace graphdef {

enum class ColumnUnit : uint8_t { kByte, kUtf16, kCharacter };

// A zero-based line and column.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const Position&) const = default;
};

// Returns the length in bytes of the first UTF-8 character of `text`, or 0 if it is not valid.
size_t CharacterLength(std::string_view text);
bool IsValidUtf8(std::string_view text);

// Returns the width of `text` in `unit`. Each byte of invalid UTF-8 counts as one column.
size_t CountColumns(std::string_view text, ColumnUnit unit);

// Skips up to `columns` columns of `text`. It stops at a line ending, and never inside a character.
// Returns the number of bytes skipped, and subtracts the skipped columns from `columns`.
size_t SkipColumns(std::string_view text, uint32_t& columns, ColumnUnit unit);

struct TextMeasure {
  uint32_t line_breaks = 0;  // LF, CRLF and a CR without LF each count as one.
  bool ascii = true;
};
TextMeasure Measure(std::string_view text);

}  // namespace graphdef
