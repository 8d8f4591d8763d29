// Removes outputs of a function, like Grappler's RemoveFunctionOutputs, and updates the calls.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// `outputs` are names or indices. The nodes that computed the removed outputs are kept.
Refactoring RemoveOutputs(const Analysis& analysis, const Function& function,
                          const std::vector<std::string>& outputs);

}  // namespace graphdef::refactor
