// What each NAME_fuzzer.cc defines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace graphdef::fuzz {

// Bytes that no graph holds, which put an edit or a request at its place in the text, so that it
// stays there while the text around it mutates.
inline constexpr char kEditMark = '\x01';    // MARK old MARK new MARK
inline constexpr char kCursorMark = '\x02';  // the next byte picks the request

// What the mutator may do to an input, beside changing bytes.
enum class Grammar : uint8_t { kBytes, kGraph, kGraphWithEdits, kGraphWithCursors };
extern const Grammar kGrammar;

// Aborts if the input breaks a promise.
void Try(const std::string& input);

}  // namespace graphdef::fuzz
