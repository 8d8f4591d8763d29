// Ordering nodes, functions or saved objects as TensorFlow's order_by_dependency does.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/object_graph.h"
#include "core/graph/scope.h"

namespace graphdef {

// For each item, the items that it depends on.
using Dependencies = std::vector<std::vector<uint32_t>>;

Dependencies NodeDependencies(const Scope& scope);      // by Node::position; no back edges
Dependencies FunctionDependencies(const Graph& graph);  // by place in Graph::functions
Dependencies ObjectDependencies(const std::vector<SavedObject>& objects);

struct DependencyOrder {
  std::vector<uint32_t> order;  // dependencies first; it lacks those that are left over
  // One for each knot. Each item depends on the next, and the last on the first.
  std::vector<std::vector<uint32_t>> cycles;
  std::vector<uint32_t> left_over;  // the items on a cycle, and all that those depend on
};

DependencyOrder OrderByDependency(const Dependencies& dependencies);

}  // namespace graphdef
