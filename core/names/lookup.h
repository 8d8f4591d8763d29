// Looks up the names that a user types. If a name is unknown, the error suggests a similar one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/graph/scope.h"
#include "core/support/input_error.h"

namespace graphdef {

// Returns the name of the node that a user who typed the unknown `name` probably meant, or "".
std::string_view LikelyNodeName(const Scope& scope, std::string_view name);

// Builds the error for an unknown node. `role` is a phrase that the message puts after the name,
// such as ", which is fetched".
InputError NoSuchNode(const Scope& scope, std::string_view name, std::string_view role = "");

// Returns the node written as `name`, `name:1` or `^name`, or throws the error from NoSuchNode().
const Node& NodeNamed(const Scope& scope, std::string_view name, std::string_view role = "");

// Throws InputError if the graph's library has no function with this name.
const Function& FunctionNamed(const Graph& graph, std::string_view name);

// Returns the body of `function`, or the graph's top level if no function is given. In a file that
// is a single FunctionDef, the default is that function's body. Throws like FunctionNamed().
const Scope& ScopeNamed(const Graph& graph, const std::optional<std::string>& function);

}  // namespace graphdef
