// Rewrites the operands that hard-code an old size.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/resize/trace.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor::resize {

// Each stale operand becomes a constant if one fits all its samples, and is otherwise computed from
// the shape of a tensor. Returns a description of each change. An operand for which neither works
// is added to the trace's obstacles.
std::vector<std::string> UpdateSizedOperands(const Graph& graph, Trace& trace, EditSet& edits);

}  // namespace graphdef::refactor::resize
