// Brings tensors that lie in functions to the top level, by inlining the calls that lead to them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/refactor/graph_editor.h"

namespace graphdef::refactor {

// Returns whether `name` is no tensor of the top level, but may be one of a function.
bool MayBeInFunction(const Graph& graph, std::string_view name);

// Replaces each of `names` that lies in a function with the name that it has once that function is
// inlined, and commits. Such a name is the node's own, with as many `call/` prefixes as make it
// unique. If `function` is not null, a name is looked up in its body first. Returns a note for
// each. Throws InputError for a name that several calls share, and Refusal for one in a loop or a
// branch.
std::vector<std::string> ExposeTensors(GraphEditor& editor, const Function* function,
                                       const std::vector<std::string*>& names);

}  // namespace graphdef::refactor
