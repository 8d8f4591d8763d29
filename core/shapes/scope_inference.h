// Incremental shape inference: after an edit, only the nodes that it can affect are inferred again.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/shapes/call_inference.h"

namespace graphdef::shapes {

// An instance must be replaced when the model's structure changes (ModelChanges::structure).
class ScopeInference {
 public:
  ScopeInference(const Model& model, OrderCache& orders);

  void Invalidate(const ModelChanges& changes);
  void Run(const Interrupt& interrupt);

  const NodeResult& ResultOf(const Node& node) const;
  const Value* Argument(const Scope& scope, int64_t position) const;
  // Returns the nodes that have a shape error, as of the last completed run.
  std::span<const Node* const> FaultyNodes(const Scope& scope) const;
  const Node* UnsettledLoop(const Scope& scope) const;

  uint64_t nodes_inferred() const { return nodes_inferred_ + calls_.nodes_inferred(); }
  bool exhausted() const { return calls_.exhausted(); }
  size_t bytes_used() { return values_.arena().bytes_used(); }

 private:
  struct Slot {
    uint32_t result : 29 = 0;
    bool inferred : 1 = false;  // while false, all of the node's consumers are also out of date
    bool current : 1 = false;
    bool faulty : 1 = false;
  };
  struct ScopeState {
    bool current = false;
    bool arguments_current = false;
    bool callers_current = true;
    bool has_callers = false;
    Values arguments;
    std::vector<const Node*> faulty;
    const Node* unsettled_loop = nullptr;
    // For each Merge that starts a loop, the value widened over all rounds so far, by Node::id.
    std::unordered_map<uint32_t, const Value*> loop_values;
  };

  void RunScope(const Scope& scope, const Interrupt& interrupt);
  void MarkStale(const Scope& scope, ScopeState& state, const NodeOrder& order);
  std::vector<const Node*> Sweep(const NodeOrder& order, ScopeState& state,
                                 const Interrupt& interrupt);
  bool WidenLoops(const std::vector<const Node*>& heads, ScopeState& state, bool give_up);
  void InferNode(const Node& node, const ScopeState& state);
  const Value* AssumedLoopValue(const Node& head, const ScopeState& state) const;
  Views ViewsOf(const DataInput& source, const ScopeState& state) const;

  const Model& model_;
  OrderCache& orders_;
  ValueTable values_;
  NodeInference nodes_;
  CallInference calls_;
  std::vector<Slot> slots_;  // indexed by Node::id
  std::unordered_map<const Scope*, ScopeState> scopes_;
  bool functions_changed_ = false;
  std::vector<DataInput> sources_;
  std::vector<Views> inputs_;
  uint64_t nodes_inferred_ = 0;
};

}  // namespace graphdef::shapes
