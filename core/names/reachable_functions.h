// The part of a library that some text needs.
#pragma once

#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// The functions that `roots` name, those that they name in turn, their gradients and their other
// implementations. In file order. `roots` are nodes or other fields, and `names` are further
// functions to start from.
std::vector<const Function*> ReachableFunctions(const Graph& graph, std::vector<const Block*> roots,
                                                const std::vector<std::string_view>& names = {});

// The blocks of those nodes of `scope` that name a function.
std::vector<const Block*> CallingBlocks(const Scope& scope);

}  // namespace graphdef
