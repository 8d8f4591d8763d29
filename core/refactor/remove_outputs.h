// Grappler's RemoveFunctionOutputs, with the call sites updated.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// `outputs` are names or numbers. The nodes that computed them stay.
Refactoring RemoveOutputs(const Analysis& analysis, const Function& function,
                          const std::vector<std::string>& outputs);

}  // namespace graphdef::refactor
