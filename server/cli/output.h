// Writing to the standard streams. Results go to stdout, and all else to stderr.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace graphdef {

// Buffered. The program fails at exit if stdout could not be written.
void Print(std::string_view text);

void PrintNote(std::string_view line);      // to stderr, with a line end
void PrintError(std::string_view message);  // "graphdef-ls: error: MESSAGE", to stderr

// Whether stdout is a terminal that takes colour, going by NO_COLOR, FORCE_COLOR and TERM too.
bool WantsColor();

// The cells that printable text takes in a terminal: two for a wide character, none for an accent.
size_t TerminalWidth(std::string_view text);

// A JSON string with its quotes, in ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace graphdef
