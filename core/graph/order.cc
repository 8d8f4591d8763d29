#include "core/graph/order.h"

#include <algorithm>
#include <unordered_map>

#include "core/graph/edges.h"
#include "core/support/digraph.h"

namespace graphdef {
namespace {

class Predecessors {
 public:
  // Returns the node that `input` requires to be sorted before `input.user`, or null.
  const Node* Of(const Reference& input) {
    const Node& user = *input.user;
    if (user.damaged || (IsBackEdge(input) && HasEntryInput(user))) return nullptr;
    // Ignore an edge to a duplicated name: its target is ambiguous, and the duplicate is already
    // reported.
    if (!user.scope->duplicates.empty() && user.scope->duplicates.contains(input.symbol))
      return nullptr;
    return input.target();
  }

 private:
  // Returns whether `merge` has a data input that is not a back edge. Without one, the loop can
  // never start.
  bool HasEntryInput(const Node& merge) {
    const auto [it, is_new] = has_entry_input_.try_emplace(&merge);
    if (is_new) {
      it->second = std::ranges::any_of(merge.inputs(), [](const Reference& input) {
        return input.is_data() && !IsBackEdge(input);
      });
    }
    return it->second;
  }

  std::unordered_map<const Node*, bool> has_entry_input_;
};

bool IsInOrder(const Scope& scope, const Interrupt& interrupt) {
  Predecessors predecessors;
  return std::ranges::all_of(scope.nodes, [&](const Node* node) {
    interrupt.Poll();
    return std::ranges::all_of(node->inputs(), [&](const Reference& input) {
      const Node* source = predecessors.Of(input);
      return source == nullptr || source->position < node->position;
    });
  });
}

enum class Mark : uint8_t { kNew, kOpen, kSorted, kBlocked };

std::vector<Cycle> FindCycles(const Scope& scope, const std::vector<Mark>& marks,
                              const Interrupt& interrupt) {
  Predecessors predecessors;
  Digraph graph;
  std::vector<const Reference*> edges;
  for (const Node* node : scope.nodes) {
    graph.AddVertex();
    if (marks[node->position] != Mark::kBlocked) continue;
    interrupt.Poll();
    for (const Reference& input : node->inputs()) {
      const Node* source = predecessors.Of(input);
      if (source == nullptr || marks[source->position] != Mark::kBlocked) continue;
      graph.AddEdge(source->position);
      edges.push_back(&input);
    }
  }
  std::vector<Cycle> cycles;
  for (const std::vector<uint32_t>& path : graph.Cycles(interrupt)) {
    Cycle& cycle = cycles.emplace_back();
    for (const uint32_t edge : path) cycle.push_back(edges[edge]);
  }
  return cycles;
}

}  // namespace

NodeOrder SortNodes(const Scope& scope, const Interrupt& interrupt) {
  struct Visit {
    const Node* node;
    uint32_t next_input = 0;
    bool blocked = false;
  };
  if (IsInOrder(scope, interrupt)) return {scope.nodes};
  auto sorted = std::make_unique<std::vector<const Node*>>();
  sorted->reserve(scope.nodes.size());
  std::vector<Mark> marks(scope.nodes.size(), Mark::kNew);
  std::vector<Visit> path;
  Predecessors predecessors;
  for (const Node* start : scope.nodes) {
    if (marks[start->position] == Mark::kNew) path.push_back({start});
    while (!path.empty()) {
      interrupt.Poll();
      Visit& visit = path.back();
      const Node& node = *visit.node;
      marks[node.position] = Mark::kOpen;
      const Node* unvisited = nullptr;
      for (; visit.next_input < node.input_count; ++visit.next_input) {
        const Node* source = predecessors.Of(node.references[visit.next_input]);
        if (source == nullptr) continue;
        if (marks[source->position] == Mark::kNew) {
          unvisited = source;
          break;
        }
        visit.blocked |= marks[source->position] != Mark::kSorted;
      }
      if (unvisited != nullptr) {
        path.push_back({unvisited});
        continue;
      }
      marks[node.position] = visit.blocked ? Mark::kBlocked : Mark::kSorted;
      if (!visit.blocked) sorted->push_back(&node);
      path.pop_back();
    }
  }
  NodeOrder order{*sorted, std::move(sorted)};
  if (order.sorted.size() < scope.nodes.size()) order.cycles = FindCycles(scope, marks, interrupt);
  return order;
}

const NodeOrder& OrderCache::Get(const Scope& scope, const Interrupt& interrupt) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[&scope];
  if (entry.edges_version != scope.edges_version) {
    entry = {scope.edges_version, SortNodes(scope, interrupt)};
    ++sorts_;
  }
  return entry.order;
}

}  // namespace graphdef
