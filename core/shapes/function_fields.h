// Reads the fields of a FunctionDef, other than its nodes, that shape inference needs.
#pragma once

#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/shapes/value.h"

namespace graphdef::shapes {

// Returns the shape of each argument tensor, as declared in `_input_shapes` and `arg_attr`. An
// argument beyond the end of the result has an unknown shape.
std::vector<const Value*> DeclaredArguments(const Function& function, ValueTable& values);

// Returns the `ret` value of each output argument, or an empty string for one that has none.
std::vector<std::string> ReturnedNames(const Function& function);

}  // namespace graphdef::shapes
