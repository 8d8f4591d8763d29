#include "core/diff/compaction.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace graphdef::diff {
namespace {

// Follows aliases, and shortens the chain for the next search. A cycle of aliases is cut by turning
// one of them into a node.
Edge SkipAliases(Dataflow& flow, Edge edge) {
  const auto is_alias = [&](uint32_t vertex) { return flow.vertices[vertex].role == Role::kAlias; };
  const auto input_of = [&](uint32_t alias) -> Edge& {
    return flow.edges[flow.vertices[alias].first_edge];
  };
  Edge end = edge;
  uint32_t marked = kNoVertex;  // Brent's cycle detection.
  for (size_t steps = 1; is_alias(end.from); ++steps) {
    if (end.from == marked) {
      flow.vertices[marked].role = Role::kNode;
      break;
    }
    if (std::has_single_bit(steps)) marked = end.from;
    end = input_of(end.from);
  }
  for (uint32_t at = edge.from; is_alias(at);) at = std::exchange(input_of(at), end).from;
  return {end.from, edge.port >= kEffectPort ? edge.port : end.port};
}

// A loop hands what its body captures, such as a weight, from one iteration to the next unchanged.
// An inner loop comes later than its outer one, and must be done first.
void AliasLoopInvariants(Dataflow& flow, const std::vector<Fate>& fates) {
  std::vector<uint32_t> result_of(fates.size(), kNoVertex);
  for (uint32_t i = fates.size(); i-- > 0;) {
    Vertex& vertex = flow.vertices[i];
    if (fates[i] == Fate::kDropped) continue;
    if (vertex.role == Role::kLoopResult) result_of[flow.DataOf(i)[0].from] = i;
    if (vertex.role != Role::kLoopVariable || SkipAliases(flow, flow.DataOf(i)[1]).from != i)
      continue;
    vertex.role = Role::kAlias;
    if (result_of[i] != kNoVertex) flow.vertices[result_of[i]].role = Role::kAlias;
  }
}

void SettleFates(Dataflow& flow, std::vector<Fate>& fates) {
  std::vector<uint32_t> pending;
  for (uint32_t i = 0; i < fates.size(); ++i) {
    if (fates[i] == Fate::kDropped) continue;
    for (size_t k = 0; k < flow.vertices[i].edge_count; ++k) {
      const size_t at = flow.vertices[i].first_edge + k;
      if (fates[flow.edges[at].from] != Fate::kDropped)
        flow.edges[at] = SkipAliases(flow, flow.edges[at]);
    }
  }
  for (uint32_t i = 0; i < fates.size(); ++i) {
    if (flow.vertices[i].role == Role::kAlias) fates[i] = Fate::kDropped;
    if (fates[i] == Fate::kKept) pending.push_back(i);
  }
  while (!pending.empty()) {
    const uint32_t vertex = pending.back();
    pending.pop_back();
    for (const Edge& edge : flow.EdgesOf(vertex)) {
      if (edge.port == kEffectPort || fates[edge.from] != Fate::kKeptIfAwaited) continue;
      fates[edge.from] = Fate::kKept;
      pending.push_back(edge.from);
    }
  }
}

}  // namespace

Dataflow Compact(Dataflow flow, std::vector<Fate> fates, size_t top_level_count) {
  AliasLoopInvariants(flow, fates);
  SettleFates(flow, fates);
  std::vector<uint32_t> numbers(fates.size(), kNoVertex);
  uint32_t count = 0;
  for (size_t i = 0; i < fates.size(); ++i) {
    if (fates[i] == Fate::kKept) numbers[i] = count++;
  }
  std::vector<Edge> edges;
  edges.reserve(flow.edges.size());
  for (uint32_t i = 0; i < fates.size(); ++i) {
    if (numbers[i] == kNoVertex) continue;
    Vertex vertex = flow.vertices[i];
    vertex.first_edge = edges.size();
    for (const Edge& edge : flow.EdgesOf(i)) {
      if (numbers[edge.from] == kNoVertex) continue;
      edges.push_back({numbers[edge.from], edge.port == kEffectPort ? Edge::kControl : edge.port});
    }
    const auto unordered = edges.begin() + vertex.first_edge + vertex.data_count;
    std::sort(unordered, edges.end());
    edges.erase(std::unique(unordered, edges.end()), edges.end());
    vertex.edge_count = edges.size() - vertex.first_edge;
    flow.vertices[numbers[i]] = vertex;
  }
  flow.vertices.resize(count);
  flow.edges = std::move(edges);
  for (uint32_t& root : flow.roots) root = numbers[root];
  numbers.resize(top_level_count);
  flow.top_level = std::move(numbers);
  return flow;
}

}  // namespace graphdef::diff
