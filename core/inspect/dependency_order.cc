#include "core/inspect/dependency_order.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/support/digraph.h"

namespace graphdef {
namespace {

std::vector<std::vector<uint32_t>> CyclesOf(const Dependencies& dependencies) {
  Digraph digraph;
  std::vector<uint32_t> source_of_edge;
  for (uint32_t item = 0; item < dependencies.size(); ++item) {
    digraph.AddVertex();
    for (const uint32_t dependency : dependencies[item]) {
      digraph.AddEdge(dependency);
      source_of_edge.push_back(item);
    }
  }
  std::vector<std::vector<uint32_t>> cycles = digraph.Cycles();
  for (std::vector<uint32_t>& cycle : cycles) {
    for (uint32_t& step : cycle) step = source_of_edge[step];
  }
  return cycles;
}

}  // namespace

Dependencies NodeDependencies(const Scope& scope) {
  Dependencies dependencies(scope.nodes.size());
  for (const Node* node : scope.nodes) {
    for (const Reference& input : node->inputs()) {
      if (input.target() == nullptr || IsBackEdge(input)) continue;
      dependencies[node->position].push_back(input.target()->position);
    }
  }
  return dependencies;
}

Dependencies FunctionDependencies(const Graph& graph) {
  std::unordered_map<const Function*, uint32_t> places;
  for (uint32_t i = 0; i < graph.functions.size(); ++i) places[graph.functions[i]] = i;
  Dependencies dependencies(graph.functions.size());
  for (const Call& call : CallsIn(graph)) {
    const Function* caller = call.node->scope->function;
    if (caller == nullptr || call.callee == nullptr) continue;
    dependencies[places.at(caller)].push_back(places.at(call.callee));
  }
  return dependencies;
}

Dependencies ObjectDependencies(const std::vector<SavedObject>& objects) {
  Dependencies dependencies(objects.size());
  for (size_t id = 0; id < objects.size(); ++id) {
    for (const ObjectEdge& edge : objects[id].dependencies) {
      if (edge.target < 0 || std::cmp_greater_equal(edge.target, objects.size())) continue;
      dependencies[id].push_back(static_cast<uint32_t>(edge.target));
    }
  }
  return dependencies;
}

DependencyOrder OrderByDependency(const Dependencies& dependencies) {
  std::vector<uint32_t> dependents(dependencies.size());
  for (const std::vector<uint32_t>& needed : dependencies) {
    for (const uint32_t dependency : needed) ++dependents[dependency];
  }
  DependencyOrder result;
  for (uint32_t item = 0; item < dependencies.size(); ++item) {
    if (dependents[item] == 0) result.order.push_back(item);
  }
  for (size_t next = 0; next < result.order.size(); ++next) {
    // Iterating in reverse keeps an item's dependencies in their listed order, because the result
    // is reversed afterwards.
    const std::vector<uint32_t>& needed = dependencies[result.order[next]];
    for (auto dependency = needed.rbegin(); dependency != needed.rend(); ++dependency) {
      if (--dependents[*dependency] == 0) result.order.push_back(*dependency);
    }
  }
  std::ranges::reverse(result.order);
  for (uint32_t item = 0; item < dependencies.size(); ++item) {
    if (dependents[item] > 0) result.left_over.push_back(item);
  }
  if (!result.left_over.empty()) result.cycles = CyclesOf(dependencies);
  return result;
}

}  // namespace graphdef
