// Static shapes of every tensor in a model.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "core/graph/model.h"
#include "core/graph/order.h"
#include "core/shapes/fault.h"
#include "core/support/interrupt.h"

namespace graphdef {

class ShapeInference {
 public:
  // Does no work yet. Both must outlive it.
  ShapeInference(const Model& model, OrderCache& orders);
  ~ShapeInference();

  // Notes what an edit made stale. It runs on every keystroke, so it infers nothing.
  void Invalidate(const ModelChanges& changes);

  // Brings every shape up to date. After Interrupted, the next run goes on from there.
  void Run(const Interrupt& interrupt = {});

  // As of the last Run; unknown if that has not reached the node. `port` is a flat position.
  Shape OutputShape(const Node& node, int64_t port) const;
  // What the function declares for the argument at a flat position.
  Shape ArgumentShape(const Function& function, int64_t position) const;
  // Of the variable or the list elements behind a handle; absent for any other output.
  std::optional<Shape> HeldShape(const Node& node, int64_t port) const;

  // The nodes whose shapes do not fit, producers first. Empty while the scope is stale.
  std::span<const Node* const> FaultyNodes(const Scope& scope) const;
  const ShapeFault* FaultOf(const Node& node) const;

  uint64_t nodes_inferred() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
