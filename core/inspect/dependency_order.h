// Sorts nodes, functions or saved objects topologically, like TensorFlow's order_by_dependency.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/object_graph.h"
#include "core/graph/scope.h"

namespace graphdef {

// For each item, the indices of the items that it depends on.
using Dependencies = std::vector<std::vector<uint32_t>>;

Dependencies NodeDependencies(const Scope& scope);  // indexed by Node::position; omits back edges
Dependencies FunctionDependencies(const Graph& graph);  // indexed like Graph::functions
Dependencies ObjectDependencies(const std::vector<SavedObject>& objects);

struct DependencyOrder {
  std::vector<uint32_t> order;  // dependencies come first; excludes the items in `left_over`
  // One cycle per strongly connected component that has any. Each item in a cycle depends on the
  // next, and the last depends on the first.
  std::vector<std::vector<uint32_t>> cycles;
  std::vector<uint32_t> left_over;  // the items on a cycle, and everything that they depend on
};

DependencyOrder OrderByDependency(const Dependencies& dependencies);

}  // namespace graphdef
