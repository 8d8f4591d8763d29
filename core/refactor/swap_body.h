// Replaces a function's body, like Grappler's SwapFunctionBody. It is the inverse of
// FunctionBodyText.
#pragma once

#include <string>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// `body` is the text of a GraphDef with an `_Arg` node for each input of the function and a
// `_Retval` node for each output. Functions in the library of `body` that the file lacks are added.
Refactoring SwapBody(const Analysis& analysis, const Function& function, std::string body);

}  // namespace graphdef::refactor
