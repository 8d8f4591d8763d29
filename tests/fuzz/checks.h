// Promises that hold for any input.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/text/span.h"

namespace graphdef::fuzz {

// Prints to stdout, as stderr is closed while fuzzing, and aborts.
void Require(bool holds, std::string_view promise, std::string_view detail = "");

void RequireWithin(Span span, std::string_view text);

// The edits must lie in the text and not overlap.
std::string Applied(std::span<const TextEdit> edits, std::string_view text);

}  // namespace graphdef::fuzz
