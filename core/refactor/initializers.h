// Finds the nodes that initialize or restore variables and tables. No output depends on these nodes
// through an edge, but they must run before the outputs can be computed.
#pragma once

#include "core/refactor/cut.h"

namespace graphdef::refactor {

// Adds to `cut` the nodes that initialize or restore its variables and tables.
void KeepInitializers(Cut& cut);

// Whether `cut` keeps a variable or table but drops a node that initializes or restores it.
bool LosesInitializers(const Cut& cut);

}  // namespace graphdef::refactor
