// Finds the node that must fail when a graph runs with variables of other shapes than it declares.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph/order.h"
#include "core/graph/scope.h"

namespace graphdef {

struct RunFailure {
  const Node* node = nullptr;  // It may be in the body of a function that the graph calls.
  std::string reason;          // It follows the name of the node's op, as in "needs rank 2".
};

// Infers the shapes of `graph` anew, with the variables in `held` holding tensors of those shapes.
// Returns the first node that cannot take its inputs, among those that always run when the nodes in
// `needed` do. `needed` is indexed by Node::position.
std::optional<RunFailure> FindRunFailure(const Graph& graph, const std::vector<bool>& needed,
                                         const std::unordered_map<const Node*, Shape>& held,
                                         const Interrupt& interrupt);

}  // namespace graphdef
