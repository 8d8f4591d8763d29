// Converts a function's body to a standalone GraphDef.
#pragma once

#include <cstdint>
#include <string>

#include "core/graph/instantiation.h"

namespace graphdef {

// Whether attrs that a node omits are added with their default values, as Grappler does. With
// kAsWritten, swapping the unedited graph back into the function changes nothing.
enum class DefaultAttrs : uint8_t { kAsWritten, kAdded };

// Returns the text of a GraphDef: an `_Arg` node for each input tensor, the body with its comments,
// a `_Retval` node for each output tensor, the functions that the body needs, and the graph's
// versions. Throws InputError if an attr has no value, or if an error in the body prevents an input
// from being resolved.
std::string FunctionBodyText(const Instantiation& instantiation,
                             DefaultAttrs defaults = DefaultAttrs::kAsWritten);

}  // namespace graphdef
