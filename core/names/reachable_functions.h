// Finds the functions of a library that a given part of the file depends on.
#pragma once

#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// Returns, in file order, the functions that the blocks in `roots` refer to, directly or through
// other functions. A reachable function's gradient and alternative implementations are reachable
// too. `names` lists more functions to start from.
std::vector<const Function*> ReachableFunctions(const Graph& graph, std::vector<const Block*> roots,
                                                const std::vector<std::string_view>& names = {});

// Returns the blocks of the nodes in `scope` that refer to a function. Nodes with a syntax error
// are included, because they may refer to one.
std::vector<const Block*> CallingBlocks(const Scope& scope);

}  // namespace graphdef
