// Which nodes do not run when a Switch leaves an output without a value. TensorFlow calls them
// dead.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph/fetches.h"
#include "core/graph/order.h"

namespace graphdef {

// Follows dead tensors through nodes that are numbered from 0, by the rules of TensorFlow's
// executor.
class Deadness {
 public:
  static constexpr int64_t kControlPort = -1;
  struct Edge {
    size_t producer = 0;
    int64_t port = kControlPort;
  };

  explicit Deadness(size_t node_count) : states_(node_count) {}

  // Call this for each node in topological order. `inputs` must not have the back edge of a loop.
  void Visit(size_t node, const NodeType& type, std::span<const Edge> inputs);
  // Makes output 0 or 1 of a Switch dead. Call it before the Switch's users are visited.
  void KillOutput(size_t node, int64_t port) {
    states_[node].dead_port = static_cast<int8_t>(port);
  }

  // A node that is beyond `node_count` is alive.
  bool IsDead(size_t node, int64_t port = kControlPort) const;

 private:
  struct State {
    bool is_dead = false;
    int8_t dead_port = kControlPort;
  };
  std::vector<State> states_;
};

enum class LoopBodies : uint8_t { kAlwaysRun, kAreBranches };

// Returns the nodes that run only if a Switch chooses their side, such as those between the Switch
// and the Merge of a `tf.cond`.
NodeSet NodesInBranches(const Scope& scope, const NodeOrder& order,
                        LoopBodies loops = LoopBodies::kAlwaysRun);

}  // namespace graphdef
