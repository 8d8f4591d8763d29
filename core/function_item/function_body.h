// A function's body as a graph of its own.
#pragma once

#include <cstdint>
#include <string>

#include "core/graph/instantiation.h"

namespace graphdef {

// Grappler adds them. As written, a body that is swapped back in unedited changes nothing.
enum class DefaultAttrs : uint8_t { kAsWritten, kAdded };

// The text of a GraphDef: an `_Arg` node for each input tensor, the body with its comments, a
// `_Retval` node for each output tensor, the functions that it needs, and the graph's versions.
// Throws InputError if an attr is unbound, or the body has a fault that hides an edge.
std::string FunctionBodyText(const Instantiation& instantiation,
                             DefaultAttrs defaults = DefaultAttrs::kAsWritten);

}  // namespace graphdef
