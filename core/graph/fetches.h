// The nodes that a graph is run for, and the nodes that those need.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/mentions.h"
#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef {

// Indexed by Node::position.
using NodeSet = std::vector<bool>;

// Empty for a graph outside a meta graph.
std::vector<Endpoint> EndpointsAround(const Graph& graph);

// Whether Grappler fetches it: an entry of the `train_op` collection, or a signature's output.
bool IsFetch(const Endpoint& endpoint);

// The node of `a`, `a:1` or `^a`; null if there is none.
const Node* FindEndpointNode(const Scope& scope, std::string_view endpoint);

struct Ancestry {
  NodeSet nodes;
  const Reference* broken_input = nullptr;  // one on the way that names no node
};
// `roots` and all that they depend on: over data and control edges, and from a `_Recv` to its
// `_Send`.
Ancestry AncestryOf(const Scope& scope, std::span<const Node* const> roots,
                    const Interrupt& interrupt = {});

// The nodes that are run on their own to initialise, fill, save or restore a graph's state, with
// the NoOps that group them. Nothing fetches them, yet the fetches would fail without them.
NodeSet InitAndSaverNodes(const Scope& scope, std::span<const Endpoint> endpoints,
                          const Interrupt& interrupt = {});

bool IsVariableOp(std::string_view op);
bool IsAssignOp(std::string_view op);

}  // namespace graphdef
