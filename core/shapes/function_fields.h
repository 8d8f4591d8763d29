// The fields of a FunctionDef, other than its nodes, that shapes depend on.
#pragma once

#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/shapes/value.h"

namespace graphdef::shapes {

// From `_input_shapes` and `arg_attr`, by flat position. Those past the end are unknown.
std::vector<const Value*> DeclaredArguments(const Function& function, ValueTable& values);

// The `ret` value of each output argument; empty where there is none.
std::vector<std::string> ReturnedNames(const Function& function);

}  // namespace graphdef::shapes
