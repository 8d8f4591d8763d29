// Finds a graph's fetch nodes and the nodes that they depend on.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/endpoints.h"
#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef {

// A set of the nodes of one scope, indexed by Node::position.
using NodeSet = std::vector<bool>;

// Returns the endpoints of the meta graph that contains `graph`. Empty if there is no meta graph.
std::vector<Endpoint> EndpointsAround(const Graph& graph);

// Returns whether Grappler treats `endpoint` as a fetch: it is an entry of the `train_op`
// collection, or an output of a signature.
bool IsFetch(const Endpoint& endpoint);

// Returns the node that `a`, `a:1` or `^a` names, or null if there is no such node.
const Node* FindEndpointNode(const Scope& scope, std::string_view endpoint);

struct Ancestry {
  NodeSet nodes;
  const Reference* broken_input = nullptr;  // A visited input that names no node, if there is one.
};
// Returns `roots` and all the nodes that they depend on, following data edges, control edges, and
// the link from each `_Recv` to its `_Send`.
Ancestry AncestryOf(const Scope& scope, std::span<const Node* const> roots,
                    const Interrupt& interrupt = {});

// Returns the nodes of a function's body that its `ret` and `control_ret` entries depend on. The
// runtime may prune all others.
NodeSet NodesThatRun(const Function& function, const Interrupt& interrupt = {});

// Returns the nodes that are run separately to initialise, fill, save or restore a graph's state,
// and the NoOps that group them. No fetch depends on them, but the fetches would fail without them.
NodeSet InitAndSaverNodes(const Scope& scope, std::span<const Endpoint> endpoints,
                          const Interrupt& interrupt = {});

// Returns whether a SavedModel's loader runs the endpoint: it is the restore op or the init op.
bool IsRunByLoader(const Endpoint& endpoint);

bool IsVariableOp(std::string_view op);
bool IsAssignOp(std::string_view op);

}  // namespace graphdef
