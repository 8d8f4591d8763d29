// Assertions for invariants that must hold for any fuzzer input.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/text/span.h"

namespace graphdef::fuzz {

// Aborts unless `holds`. The message goes to stdout, because stderr is closed while fuzzing.
void Require(bool holds, std::string_view invariant, std::string_view detail = "");

void RequireWithin(Span span, std::string_view text);

// Returns `text` with `edits` applied. Aborts if an edit is out of bounds or overlaps another.
std::string Applied(std::span<const TextEdit> edits, std::string_view text);

}  // namespace graphdef::fuzz
