// Putting a file author's text into messages and into new source text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

// One line of valid UTF-8: control characters and stray bytes become escapes, and the middle
// of a text longer than `limit` bytes is left out.
std::string Printable(std::string_view text, size_t limit = 200);

// Printable text between double quotes, for messages.
std::string Quoted(std::string_view text);

// A text-format string literal that decodes to exactly `bytes`, spelt as protobuf prints it.
std::string StringLiteral(std::string_view bytes);

// "1 input", "2 inputs".
std::string Counted(long long count, std::string_view noun);

// Joins the first `limit` items, and says how many more there are.
std::string Joined(const std::vector<std::string>& items, std::string_view separator = ", ",
                   size_t limit = 12);

}  // namespace graphdef
