// Removes nodes and functions, together with the references to them.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "core/names/name_sites.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

// A subset of the nodes of one scope.
class NodeSubset {
 public:
  explicit NodeSubset(const Scope& scope) : members_(scope.nodes.size()) {}

  bool Has(const Node& node) const { return members_[node.position]; }
  void Add(const Node& node) { members_[node.position] = true; }

  // Adds `roots` and their transitive producers, following only the input edges that `follows`
  // accepts. Returns the newly added nodes.
  std::vector<const Node*> AddWithProducers(
      std::vector<const Node*> roots, const std::function<bool(const Reference&)>& follows = {});

 private:
  std::vector<bool> members_;
};

// Removes the colocation constraints from nodes in `kept` to nodes outside `kept`.
void RemoveStaleColocations(const Scope& scope, const NodeSubset& kept, EditSet& edits);

// Removes the nodes that are not in `kept`, and the colocation constraints that name them. Returns
// the number of removed nodes.
size_t RemoveOtherNodes(const Scope& scope, const NodeSubset& kept, EditSet& edits);

// A function runs nodes with side effects even if no output depends on them. Callees are not
// analysed, so every call is assumed to have side effects.
bool MayHaveEffects(const NodeType& type);
inline bool MayHaveEffects(const Node& node) { return MayHaveEffects(*node.type); }

// Returns whether `node` is a DisableCopyOnRead of a function's argument that waits for nothing. It
// changes no value and orders no other nodes, so it can go together with every control edge to it.
bool IsRemovableCopyHint(const Node& node);

// Removes the `control_ret` entries that name a node outside `kept`, and their control outputs.
void RemoveStaleControlReturns(const Function& function, const NodeSubset& kept, EditSet& edits);

// Maps each node that is named outside of nodes (by a function return, a signature, a collection,
// the saver or a saved object) to one block that names it. Covers a graph and its functions.
using NamedNodes = std::unordered_map<const Node*, const Block*>;
NamedNodes NodesNamedOutside(const Graph& graph);

// Returns the blocks of a graph and its meta graph, except nodes, functions and gradient entries.
std::vector<const Block*> GraphLevelBlocks(const Graph& graph);

// Removes the functions that are not reachable from `roots`, with their gradient entries and
// aliases. `kept` names more functions to start from. Returns the number of removed functions.
size_t RemoveUnreachedFunctions(const Graph& graph, std::vector<const Block*> roots, EditSet& edits,
                                const std::vector<std::string_view>& kept = {});

// Returns the blocks of the nodes in `kept` that refer to a function.
std::vector<const Block*> KeptCallers(const Scope& scope, const NodeSubset& kept);

}  // namespace graphdef::refactor
