// Putting producers before their consumers.
#pragma once

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Sorts the graph's nodes and each function's. A node takes its comments along.
Refactoring Sort(const Analysis& analysis, const Graph& graph);

}  // namespace graphdef::refactor
