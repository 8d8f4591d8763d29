// Writing to the standard streams. Results go to stdout, and all else to stderr.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace graphdef {

// Writes to stdout, buffered. If the write fails, the program reports that when it exits.
void Print(std::string_view text);

void PrintNote(std::string_view line);      // to stderr, with a line end
void PrintError(std::string_view message);  // "graphdef-ls: error: MESSAGE", to stderr
void PrintWarning(std::string_view message);

// Returns whether to colour the output. NO_COLOR and FORCE_COLOR decide if they are set; otherwise
// stdout must be a terminal whose TERM is not "dumb".
bool WantsColor();

// Returns the width of printable text in terminal cells: a wide character takes two, and a
// combining accent none.
size_t TerminalWidth(std::string_view text);

// Returns `text` as a quoted JSON string in ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace graphdef
