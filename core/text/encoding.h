// Counting lines and columns in UTF-8 text, as editors do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace graphdef {

enum class ColumnUnit : uint8_t { kByte, kUtf16, kCharacter };

// Both start at 0.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const Position&) const = default;
};

// The length of the well-formed character that `text` starts with, or 0.
size_t CharacterLength(std::string_view text);
bool IsValidUtf8(std::string_view text);

// A byte that is no part of a character counts as one column.
size_t CountColumns(std::string_view text, ColumnUnit unit);

// Walks at most `columns` into `text`, stopping at a line end and never inside a character.
// Returns the bytes passed, and takes the columns passed off `columns`.
size_t SkipColumns(std::string_view text, uint32_t& columns, ColumnUnit unit);

struct TextMeasure {
  uint32_t line_breaks = 0;  // LF, CRLF and a lone CR
  bool ascii = true;
};
TextMeasure Measure(std::string_view text);

}  // namespace graphdef
