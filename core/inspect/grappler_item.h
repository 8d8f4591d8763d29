// Answers the same queries about a graph as Grappler's Item class.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// Returns the names in the `train_op` collection and the outputs of all signatures.
std::vector<std::string> DeclaredFetches(const Graph& graph);

struct ImportantOps {
  // The nodes in topological order: first those without inputs, then each node as soon as its last
  // producer is listed.
  std::vector<const Node*> sorted;
  std::vector<const Node*> unsorted;  // nodes on a cycle or downstream of one
  // An input that refers to an undefined node. If it is set, the lists may be incomplete.
  const Reference* broken_input = nullptr;
};

// Returns the nodes needed to compute `fetches`, like Grappler's IdentifyImportantOps. Throws
// InputError if `fetches` is empty or a fetch refers to an undefined node.
ImportantOps FindImportantOps(const Graph& graph, std::span<const std::string> fetches);

// Returns the groups of nodes that are connected by ref inputs, like Grappler's
// GetColocationGroups. The groups and their members are in file order.
std::vector<std::vector<const Node*>> HardColocationGroups(const Scope& scope);

}  // namespace graphdef
