// Makes inputs of a graph constants, and removes the branches that they rule out.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Each of `assignments` is `NAME=VALUE`. NAME is a placeholder, or its key in a signature, and
// VALUE is as for TensorFields.
Refactoring SetInput(const Analysis& analysis, const Graph& graph,
                     const std::vector<std::string>& assignments);

}  // namespace graphdef::refactor
