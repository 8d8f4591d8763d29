// The interface that each NAME_fuzzer.cc implements.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef::fuzz {

// Marker bytes, which do not occur in real graphs. They embed an edit or a request in the text, so
// that it keeps its position while the text around it mutates.
inline constexpr char kEditMark = '\x01';    // MARK old MARK new MARK
inline constexpr char kCursorMark = '\x02';  // the next byte selects the request

// Which structured mutations apply to a target's input, in addition to byte changes.
enum class Grammar : uint8_t { kBytes, kGraph, kGraphWithEdits, kGraphWithCursors };
extern const Grammar kGrammar;

// Runs the fuzz target on `input`, and aborts if an invariant is violated.
void Try(const std::string& input);

}  // namespace graphdef::fuzz
