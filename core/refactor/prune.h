// Removing nodes and functions, with what refers to them.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "core/names/name_sites.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

// Some of the nodes of one scope.
class NodeSubset {
 public:
  explicit NodeSubset(const Scope& scope) : members_(scope.nodes.size()) {}

  bool Has(const Node& node) const { return members_[node.position]; }
  void Add(const Node& node) { members_[node.position] = true; }

  // Adds `roots`, and all that they reach over the inputs that `follows` accepts. Returns those
  // that are new.
  std::vector<const Node*> AddWithProducers(
      std::vector<const Node*> roots, const std::function<bool(const Reference&)>& follows = {});

 private:
  std::vector<bool> members_;
};

// Removes the colocations of the nodes in `kept` with those that are not.
void RemoveStaleColocations(const Scope& scope, const NodeSubset& kept, EditSet& edits);

// Removes the nodes that are not in `kept`, and colocations with them. Returns how many.
size_t RemoveOtherNodes(const Scope& scope, const NodeSubset& kept, EditSet& edits);

// The nodes of a graph and its functions that fields other than nodes need: returns, signatures,
// collections, the saver and saved objects. Each comes with one such field.
using NamedNodes = std::unordered_map<const Node*, const Block*>;
NamedNodes NodesNamedOutside(const Graph& graph);

// The fields of a graph and its meta graph that are no nodes, and no part of a function or of a
// function's gradient entry.
std::vector<const Block*> GraphLevelBlocks(const Graph& graph);

// Removes the functions that `roots` do not reach, with their gradient entries and aliases.
// Returns how many.
size_t RemoveUnreachedFunctions(const Graph& graph, std::vector<const Block*> roots,
                                EditSet& edits);

// The blocks of the nodes in `kept` that name a function.
std::vector<const Block*> KeptCallers(const Scope& scope, const NodeSubset& kept);

}  // namespace graphdef::refactor
