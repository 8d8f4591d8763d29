// Replaces a function's input with a constant, like Grappler's ReplaceInputWithConst, and updates
// the calls.
#pragma once

#include <string_view>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Replaces the argument `input`, given by name or index, with a Const node of the same name. See
// TensorFields for the syntax of `value`.
Refactoring ReplaceInput(const Analysis& analysis, const Function& function, std::string_view input,
                         std::string_view value);

}  // namespace graphdef::refactor
