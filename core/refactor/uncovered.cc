#include "core/refactor/uncovered.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/graph/calls.h"

namespace graphdef::refactor {
namespace {

const Node* NodeOfFinding(const Graph& graph, const Finding& finding) {
  if (!finding.node) return nullptr;
  if (!finding.function) return graph.scope.FindNode(*finding.node);
  const Function* function = graph.FindFunction(*finding.function);
  return function != nullptr ? function->scope.FindNode(*finding.node) : nullptr;
}

// Returns `pending` and the nodes whose shapes depend on them, through calls in both directions.
std::unordered_set<const Node*> ShapeDependents(const Graph& graph,
                                                std::vector<const Node*> pending) {
  std::unordered_map<const Function*, std::vector<const Node*>> callers;
  for (const Call& call : CallsIn(graph)) callers[call.callee].push_back(call.node);
  callers.erase(nullptr);
  std::unordered_set<const Node*> reached;
  std::unordered_set<const Function*> entered = {nullptr};
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (!reached.insert(node).second) continue;
    for (const Reference* use = node->symbol->first_use; use != nullptr; use = use->next_use) {
      if (use->is_data()) pending.push_back(use->user);
    }
    if (const auto calls = callers.extract(node->scope->function)) {
      std::ranges::copy(calls.mapped(), std::back_inserter(pending));
    }
    for (const Call& call : CallsOf(*node)) {
      if (!entered.insert(call.callee).second) continue;
      std::ranges::copy(call.callee->scope.nodes, std::back_inserter(pending));
    }
  }
  return reached;
}

}  // namespace

std::vector<Finding> TakeUncovered(const Model& model, const std::vector<Finding>& gone,
                                   std::vector<Finding>& fresh) {
  std::vector<Finding> uncovered;
  for (const Graph* graph : model.chosen_graphs()) {
    std::vector<const Node*> cured;
    for (const Finding& error : gone) {
      if (const Node* node = NodeOfFinding(*graph, error)) cured.push_back(node);
    }
    const std::unordered_set<const Node*> unchecked = ShapeDependents(*graph, std::move(cured));
    const auto was_hidden = [&](const Finding& error) {
      return (error.code == "shape-mismatch" || error.code == "invalid-argument") &&
             unchecked.contains(NodeOfFinding(*graph, error));
    };
    std::ranges::copy_if(fresh, std::back_inserter(uncovered), was_hidden);
    std::erase_if(fresh, was_hidden);
  }
  return uncovered;
}

}  // namespace graphdef::refactor
