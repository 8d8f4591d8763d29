// Sorts nodes topologically, and finds the cycles that prevent it.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef {

// The inputs that form a cycle. Each input names the node that has the next input, and the last
// input names the node that has the first.
using Cycle = std::vector<const Reference*>;

// A topological order over data and control edges. It ignores the back edges of loops, and the
// inputs of nodes whose text has errors.
struct NodeOrder {
  // Producers come before their consumers; otherwise the order is close to file order. Nodes that
  // are on a cycle or depend on one are omitted.
  std::span<const Node* const> sorted;
  // Owns the array behind `sorted`. Null if the file is already in order, in which case `sorted`
  // points at Scope::nodes.
  std::unique_ptr<const std::vector<const Node*>> storage;
  // For each strongly connected component with a cycle, a shortest cycle through its first node.
  std::vector<Cycle> cycles;
};

NodeOrder SortNodes(const Scope& scope, const Interrupt& interrupt = {});

// Caches each scope's NodeOrder until the scope's edges change. Two threads may call Get at once.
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
  std::mutex mutex_;
  std::unordered_map<const Scope*, Entry> entries_;
  uint64_t sorts_ = 0;
};

}  // namespace graphdef
