// Removes the control edges that order nothing, such as those that waited for a variable's reads.
#pragma once

#include "core/refactor/graph_editor.h"

namespace graphdef::refactor {

// In every scope that can be edited, drops each control edge from a node that has no side effect,
// cannot be dead and depends on no such node. Then removes the nodes that nothing needs any more:
// the top level keeps only what its pinned nodes depend on. It does not commit.
void RemoveIdleControls(GraphEditor& editor);

}  // namespace graphdef::refactor
