// Edits as a patch.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/text/span.h"

namespace graphdef {

// What `diff -u` would print, naming the file `name`; empty if nothing changes. `edits` are
// sorted and do not overlap.
std::string UnifiedDiff(std::string_view text, std::span<const TextEdit> edits,
                        std::string_view name);

}  // namespace graphdef
