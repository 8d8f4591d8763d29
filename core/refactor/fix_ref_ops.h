// Freezing turns variables into constants, and leaves ops that need a variable's ref.
#pragma once

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Gives each such op its plain twin: RefSwitch becomes Switch, AssignSub becomes Sub, and so on.
// The updates that they made are lost, so results may change.
Refactoring FixRefOps(const Analysis& analysis, const Graph& graph);

// Whether the node has a plain twin, and is fed a value where it needs a ref.
bool IsRefOpWithoutVariable(const Node& node);

}  // namespace graphdef::refactor
