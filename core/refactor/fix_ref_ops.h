// Freezing a graph turns its variables into constants, but leaves ops that need a ref to a
// variable.
#pragma once

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Replaces each ref op that has no variable with its non-ref equivalent: RefSwitch becomes Switch,
// AssignSub becomes Sub, and so on. The new ops update no variable, so results may change.
Refactoring FixRefOps(const Analysis& analysis, const Graph& graph);

// Whether the node's op has a non-ref equivalent and receives a value where it needs a ref.
bool IsRefOpWithoutVariable(const Node& node);

}  // namespace graphdef::refactor
