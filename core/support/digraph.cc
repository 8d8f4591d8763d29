#include "core/support/digraph.h"

#include <algorithm>

namespace graphdef {
namespace {
constexpr uint32_t kNone = UINT32_MAX;
}

uint32_t Digraph::EndEdge(uint32_t vertex) const {
  return vertex + 1 < first_edge_.size() ? first_edge_[vertex + 1] : targets_.size();
}

// Finds the strongly connected components with Tarjan's algorithm. Returns, for each vertex, the
// root vertex of its component.
std::vector<uint32_t> Digraph::Components(const Interrupt& interrupt) const {
  struct Visit {
    uint32_t vertex;
    uint32_t next_edge;
    uint32_t number;
  };
  const size_t size = first_edge_.size();
  std::vector<uint32_t> component(size, kNone);
  std::vector<uint32_t> low(size, kNone);
  std::vector<uint32_t> open;
  std::vector<Visit> path;
  uint32_t visited = 0;
  const auto enter = [&](uint32_t vertex) {
    low[vertex] = visited;
    open.push_back(vertex);
    path.push_back({vertex, first_edge_[vertex], visited++});
  };
  for (uint32_t start = 0; start < size; ++start) {
    if (low[start] == kNone) enter(start);
    while (!path.empty()) {
      interrupt.Poll();
      Visit& visit = path.back();
      if (visit.next_edge < EndEdge(visit.vertex)) {
        const uint32_t target = targets_[visit.next_edge];
        if (low[target] == kNone) {
          enter(target);  // This edge is processed again once `target` is finished.
          continue;
        }
        if (component[target] == kNone)
          low[visit.vertex] = std::min(low[visit.vertex], low[target]);
        ++visit.next_edge;
        continue;
      }
      while (low[visit.vertex] == visit.number && component[visit.vertex] == kNone) {
        component[open.back()] = visit.vertex;
        open.pop_back();
      }
      path.pop_back();
    }
  }
  return component;
}

std::vector<std::vector<uint32_t>> Digraph::Cycles(const Interrupt& interrupt) const {
  struct Step {
    uint32_t from = kNone;
    uint32_t edge = kNone;
  };
  const std::vector<uint32_t> component = Components(interrupt);
  std::vector<bool> searched(component.size());
  std::vector<Step> reached_by(component.size());
  std::vector<uint32_t> queue;
  std::vector<std::vector<uint32_t>> cycles;
  for (uint32_t start = 0; start < component.size(); ++start) {
    if (searched[component[start]]) continue;
    searched[component[start]] = true;
    queue.assign(1, start);
    for (size_t head = 0; head < queue.size() && reached_by[start].edge == kNone; ++head) {
      interrupt.Poll();
      for (uint32_t edge = first_edge_[queue[head]]; edge < EndEdge(queue[head]); ++edge) {
        const uint32_t target = targets_[edge];
        if (component[target] != component[start] || reached_by[target].edge != kNone) continue;
        reached_by[target] = {queue[head], edge};
        queue.push_back(target);
      }
    }
    if (reached_by[start].edge == kNone) continue;
    std::vector<uint32_t>& cycle = cycles.emplace_back();
    uint32_t vertex = start;
    do {
      cycle.push_back(reached_by[vertex].edge);
      vertex = reached_by[vertex].from;
    } while (vertex != start);
    std::reverse(cycle.begin(), cycle.end());
  }
  return cycles;
}

}  // namespace graphdef
