// Grappler's SwapFunctionBody: the way back from FunctionBodyText.
#pragma once

#include <string>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// `body` is the text of a GraphDef with an `_Arg` node for each input of the function and a
// `_Retval` node for each output. Functions that only its library has are added to the file's.
Refactoring SwapBody(const Analysis& analysis, const Function& function, std::string body);

}  // namespace graphdef::refactor
