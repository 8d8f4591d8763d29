// Finding what a user names, with an error that suggests what was meant.
#pragma once

#include <string_view>

#include "core/graph/scope.h"
#include "core/support/input_error.h"

namespace graphdef {

// `role` follows the name in the message, as in ", which is fetched".
InputError NoSuchNode(const Scope& scope, std::string_view name, std::string_view role = "");

// The node of `name`, `name:1` or `^name`. Throws NoSuchNode's error.
const Node& RequireNode(const Scope& scope, std::string_view name, std::string_view role = "");

// Throws InputError if the library lacks it.
const Function& FunctionNamed(const Graph& graph, std::string_view name);

}  // namespace graphdef
