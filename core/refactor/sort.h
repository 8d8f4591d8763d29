// Sorts nodes topologically, so that producers come before their consumers.
#pragma once

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Sorts the nodes of the graph and of each function. A node's comments move with it.
Refactoring Sort(const Analysis& analysis, const Graph& graph);

}  // namespace graphdef::refactor
