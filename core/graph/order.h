// Nodes in dependency order, and the cycles that prevent one.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef {

// Each input belongs to the node that the one before it names, and the last names the node of
// the first.
using Cycle = std::vector<const Reference*>;

// Data and control edges count; back edges of loops, and the inputs of damaged nodes, do not.
struct NodeOrder {
  // Producers before consumers, otherwise close to file order. It lacks the nodes that are on a
  // cycle or depend on one.
  std::span<const Node* const> sorted;
  // What `sorted` views, unless the file is in order already and it can view the scope's nodes.
  std::unique_ptr<const std::vector<const Node*>> storage;
  // A shortest cycle through the first node of each knot (strongly connected component).
  std::vector<Cycle> cycles;
};

NodeOrder SortNodes(const Scope& scope, const Interrupt& interrupt = {});

// Sorts a scope again only when its edges have changed.
class OrderCache {
 public:
  const NodeOrder& Get(const Scope& scope, const Interrupt& interrupt = {});
  void Clear() { entries_.clear(); }
  uint64_t sorts() const { return sorts_; }

 private:
  struct Entry {
    uint64_t edges_version = 0;
    NodeOrder order;
  };
  std::unordered_map<const Scope*, Entry> entries_;
  uint64_t sorts_ = 0;
};

}  // namespace graphdef
