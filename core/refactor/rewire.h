// Points the consumers of one tensor at another, and removes the nodes that this leaves unused.
#pragma once

#include <string_view>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// `from` and `to` name tensors of `scope`. A consumer that `to` itself depends on keeps its input.
Refactoring RewireTensor(const Analysis& analysis, const Scope& scope, std::string_view from,
                         std::string_view to);

// Rewires the output of each dropout to its input, in the graph and in the functions that its
// outputs run.
Refactoring RemoveDropouts(const Analysis& analysis, const Graph& graph);

}  // namespace graphdef::refactor
