// Freezing a graph turns its variables into constants, but leaves ops that need a ref to a
// variable.
#pragma once

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Replaces each ref op that has no variable with its non-ref equivalent: RefSwitch becomes Switch,
// AssignSub becomes Sub, and so on. The new ops update no variable, so results may change. Readers
// of a frozen resource variable, in functions too, are made to take its value.
Refactoring FixRefOps(const Analysis& analysis, const Graph& graph);

// Whether the node gets a value where it needs a variable, in a way that FixRefOps handles.
bool NeedsVariable(const Node& node);

}  // namespace graphdef::refactor
