// The answers that Grappler's Item gives about a graph.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// The `train_op` collection and the outputs of all signatures.
std::vector<std::string> DeclaredFetches(const Graph& graph);

struct ImportantOps {
  // Those without inputs first; then each node as soon as its last producer is listed.
  std::vector<const Node*> sorted;
  std::vector<const Node*> unsorted;        // on a cycle, or behind one
  const Reference* broken_input = nullptr;  // one that names no node, so that some may be missing
};

// IdentifyImportantOps. Throws InputError, saying what is lacking, if `fetches` is empty or one
// names no node.
ImportantOps FindImportantOps(const Graph& graph, std::span<const std::string> fetches);

// GetColocationGroups: the nodes that ref inputs join. Groups and members are in file order.
std::vector<std::vector<const Node*>> HardColocationGroups(const Scope& scope);

}  // namespace graphdef
