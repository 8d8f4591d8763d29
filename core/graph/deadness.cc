#include "core/graph/deadness.h"

#include <algorithm>
#include <array>

#include "core/graph/edges.h"

namespace graphdef {

void Deadness::Visit(size_t node, const NodeType& type, std::span<const Edge> inputs) {
  const auto is_dead = [&](const Edge& edge) { return IsDead(edge.producer, edge.port); };
  if (type.flow != FlowRole::kMerge) {
    states_[node].is_dead =
        std::ranges::any_of(inputs, is_dead) && type.op_name != "ControlTrigger";
    return;
  }
  // A Merge runs if one data input is alive, whatever its control inputs are.
  const auto is_data = [](const Edge& edge) { return edge.port != kControlPort; };
  states_[node].is_dead =
      std::ranges::any_of(inputs, is_data) && std::ranges::all_of(inputs, [&](const Edge& edge) {
        return !is_data(edge) || is_dead(edge);
      });
}

bool Deadness::IsDead(size_t node, int64_t port) const {
  return node < states_.size() &&
         (states_[node].is_dead || (port != kControlPort && port == states_[node].dead_port));
}

NodeSet NodesInBranches(const Scope& scope, const NodeOrder& order, LoopBodies loops) {
  NodeSet in_branch(scope.nodes.size());
  // A node in a branch is dead either when every Switch gives true, or when every one gives false.
  std::array sides = {Deadness(scope.nodes.size()), Deadness(scope.nodes.size())};
  std::vector<Deadness::Edge> edges;
  for (const Node* node : order.sorted) {
    edges.clear();
    bool is_of_loop = false;
    for (const Reference& input : node->inputs()) {
      const Node* producer = input.target();
      if (IsBackEdge(input)) continue;
      if (producer == nullptr) {  // a function's argument, which is alive
        if (input.is_data()) edges.push_back({scope.nodes.size(), 0});
        continue;
      }
      const bool has_sides = input.is_data() && producer->type->flow == FlowRole::kSwitch;
      const int64_t port = has_sides ? Resolve(input).first : 0;
      edges.push_back({producer->position, input.is_data() ? port : Deadness::kControlPort});
      is_of_loop |= input.is_data() && producer->type->flow == FlowRole::kLoopCond;
    }
    for (const int port : {0, 1}) {
      sides[port].Visit(node->position, *node->type, edges);
      if (sides[port].IsDead(node->position)) in_branch[node->position] = true;
      const bool may_skip = !is_of_loop || (port == 1 && loops == LoopBodies::kAreBranches);
      if (node->type->flow == FlowRole::kSwitch && may_skip)
        sides[port].KillOutput(node->position, port);
    }
  }
  return in_branch;
}

}  // namespace graphdef
