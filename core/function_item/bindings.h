// Parses the values that a user gives for a function's attrs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// Each binding is NAME=VALUE, where the value is `DT_FLOAT`, `2`, `0.5`, `true`, `"SAME"`, a
// `[list]` of those, or the fields of an AttrValue in braces. Throws InputError for an invalid
// binding.
std::vector<Attr> ParseBindings(const Function& function, std::span<const std::string> bindings,
                                Arena& arena);

// Returns the sorted names of the attrs that the function's argument types, result types and attr
// placeholders refer to.
std::vector<std::string_view> AttrsInUse(const Function& function);

}  // namespace graphdef
