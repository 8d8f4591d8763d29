// Vector scans over the stretches of text where nearly all of a graph's bytes are.
#pragma once

#include <cstddef>
#include <string_view>

namespace graphdef {

struct StringRun {
  size_t length = 0;
  size_t decoded_size = 0;
};

// Passes whole characters and valid escapes in the body of a string literal. It may stop early,
// and always does before `quote`, a line feed or a fault.
StringRun SkipEscapedRun(std::string_view text, char quote);

// The length of the prefix that holds no `quote`, backslash, control character or non-ASCII byte.
size_t SkipPlainRun(std::string_view text, char quote);

// The length through the `}` that balances the first `{`, heedless of strings and comments.
// 0 if there is none.
size_t GuessMessageLength(std::string_view text);

}  // namespace graphdef
