// Prints text edits as a unified diff.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/text/span.h"

namespace graphdef {

// Returns what `diff -u` would print for a file called `name`, or an empty string if nothing
// changes. `edits` must be sorted and must not overlap.
std::string UnifiedDiff(std::string_view text, std::span<const TextEdit> edits,
                        std::string_view name);

}  // namespace graphdef
