// Rewrites a graph so that the targets in Options::targets load it, with the same results.
#pragma once

#include <optional>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// The warnings of the result list what the targets still refuse.
Refactoring Retarget(const Analysis& analysis, const Graph& graph);

// Returns the same rewrite for one node, as a quick fix, or nullopt if there is none.
std::optional<Fix> RetargetFix(const Analysis& analysis, const Node& node);

}  // namespace graphdef::refactor
