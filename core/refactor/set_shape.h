// Changes the shapes of a graph's inputs, and carries the change through the file.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Each of `assignments` is `NAME=-1,224,224,3`, or several of those with spaces between them. NAME
// is a Placeholder, or the key of a signature's input. The warnings list what could not be carried.
Refactoring SetShapes(const Analysis& analysis, const Graph& graph,
                      const std::vector<std::string>& assignments);

}  // namespace graphdef::refactor
