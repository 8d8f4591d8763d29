#include "core/inspect/grappler_item.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/names/lookup.h"
#include "core/support/input_error.h"

namespace graphdef {
namespace {

bool IsDependency(const Reference& input) {
  return input.kind != ReferenceKind::kColocation && input.target() != nullptr &&
         !IsBackEdge(input);
}

void SortFirstInFirstOut(const Scope& scope, const NodeSet& members, ImportantOps& result) {
  std::vector<uint32_t> waiting(scope.nodes.size());
  for (const Node* node : scope.nodes) {
    if (!members[node->position]) continue;
    waiting[node->position] = std::ranges::count_if(node->inputs(), IsDependency);
    if (waiting[node->position] == 0) result.sorted.push_back(node);
  }
  for (size_t next = 0; next < result.sorted.size(); ++next) {
    for (const Reference* use : UsesOf(*result.sorted[next]->symbol)) {
      const Node* user = use->user;
      if (members[user->position] && IsDependency(*use) && --waiting[user->position] == 0) {
        result.sorted.push_back(user);
      }
    }
  }
  for (const Node* node : scope.nodes) {
    if (waiting[node->position] > 0) result.unsorted.push_back(node);
  }
}

// Each set is represented by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t Find(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void Join(uint32_t a, uint32_t b) {
    a = Find(a);
    b = Find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace

std::vector<std::string> DeclaredFetches(const Graph& graph) {
  std::vector<std::string> fetches;
  for (Endpoint& endpoint : EndpointsAround(graph)) {
    if (IsFetch(endpoint)) fetches.push_back(std::move(endpoint.text));
  }
  return fetches;
}

ImportantOps FindImportantOps(const Graph& graph, std::span<const std::string> fetches) {
  if (fetches.empty()) {
    throw InputError(fmt::format(
        "nothing is fetched: {}; name the nodes to compute with --fetch",
        graph.meta_graph != nullptr
            ? "the meta graph has no node in a \"train_op\" collection, and no signature with "
              "an output"
            : "only a meta graph has a \"train_op\" collection or signatures"));
  }
  std::vector<const Node*> roots;
  for (const std::string& fetch : fetches) {
    roots.push_back(&NodeNamed(graph.scope, fetch, ", which is fetched"));
  }
  const Ancestry needed = AncestryOf(graph.scope, roots);
  ImportantOps result{.broken_input = needed.broken_input};
  SortFirstInFirstOut(graph.scope, needed.nodes, result);
  return result;
}

std::vector<std::vector<const Node*>> HardColocationGroups(const Scope& scope) {
  DisjointSets sets(scope.nodes.size());
  NodeSet joined(scope.nodes.size());
  std::vector<DataInput> inputs;
  for (const Node* node : scope.nodes) {
    if (node->type->origin != OpOrigin::kRegistered || !node->type->inputs.has_handles) continue;
    ExpandDataInputs(*node, inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const ArgRange* arg = node->type->inputs.ArgAt(static_cast<int64_t>(i));
      const Node* producer = inputs[i].reference->target();
      if (arg == nullptr || !arg->def->is_ref || producer == nullptr) continue;
      sets.Join(node->position, producer->position);
      joined[node->position] = joined[producer->position] = true;
    }
  }
  std::vector<std::vector<const Node*>> groups;
  std::vector<uint32_t> group_of(scope.nodes.size());
  for (const Node* node : scope.nodes) {
    if (!joined[node->position]) continue;
    const uint32_t first = sets.Find(node->position);
    if (first == node->position) {
      group_of[first] = static_cast<uint32_t>(groups.size());
      groups.emplace_back();
    }
    groups[group_of[first]].push_back(node);
  }
  return groups;
}

}  // namespace graphdef
