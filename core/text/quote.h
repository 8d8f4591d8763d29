// Quotes and escapes text from a user's file, for use in messages and in generated source text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

// Returns `text` as one line of valid UTF-8, with control characters and invalid bytes escaped. If
// `text` is longer than `limit` bytes, its middle is replaced with "...".
std::string Printable(std::string_view text, size_t limit = 200);

// Returns Printable(text) in double quotes, for use in messages.
std::string Quoted(std::string_view text);

// Returns a text-format string literal that decodes to exactly `bytes`, escaped as protobuf does.
std::string StringLiteral(std::string_view bytes);

// Formats a count with a singular or plural noun: "1 input", "2 inputs".
std::string Counted(long long count, std::string_view noun);

// Joins the first `limit` items, and appends " and N more" if there are more.
std::string Joined(const std::vector<std::string>& items, std::string_view separator = ", ",
                   size_t limit = 12);

}  // namespace graphdef
