// SIMD scans over string literals and attrs, which make up nearly all of a graph's text.
#pragma once

#include <cstddef>
#include <string_view>

namespace graphdef {

struct StringRun {
  size_t length = 0;
  size_t decoded_size = 0;
};

// Skips complete characters and valid escapes inside a string literal. It may stop at any point,
// and never skips the closing `quote`, a line feed or an invalid escape.
StringRun SkipEscapedRun(std::string_view text, char quote);

// Returns the length of the longest prefix without `quote`, a backslash, a control character or a
// non-ASCII byte.
size_t SkipPlainRun(std::string_view text, char quote);

// Returns the offset just past the `}` that matches the first `{`, or 0 if none is found. It is
// only a guess, because braces inside strings and comments are counted too.
size_t GuessMessageLength(std::string_view text);

}  // namespace graphdef
