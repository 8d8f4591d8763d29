// Grappler's ReplaceInputWithConst, with the call sites updated.
#pragma once

#include <string_view>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// The argument `input`, given by name or number, becomes a Const of its name. TensorFields says
// how `value` is written.
Refactoring ReplaceInput(const Analysis& analysis, const Function& function, std::string_view input,
                         std::string_view value);

}  // namespace graphdef::refactor
