// Infers the static shape of every tensor in a model.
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
namespace opencv {
struct Net;
struct Setup;
}  // namespace opencv

class ShapeInference {
 public:
  // Infers nothing until Run is called. `model` and `orders` must outlive this object.
  ShapeInference(const Model& model, OrderCache& orders);
  ~ShapeInference();

  // Makes the shapes those of OpenCV's layers instead of TensorFlow's ops. Call it before Run.
  void UseOpenCv(opencv::Setup setup);
  // Returns the result of the last Run after UseOpenCv. It is empty once an edit has followed.
  const opencv::Net& opencv_net() const;

  // Records which shapes an edit invalidated. It runs on every keystroke, so it infers nothing.
  void Invalidate(const ModelChanges& changes);

  // Brings every shape up to date. If it throws Interrupted, the next call resumes the work.
  void Run(const Interrupt& interrupt = {});

  // Returns the shape as of the last Run, or an unknown shape if Run has not reached the node.
  // `port` indexes the node's output tensors, with list arguments expanded.
  Shape OutputShape(const Node& node, int64_t port) const;
  // Returns the shape that `function` declares for its argument tensor at `position`.
  Shape ArgumentShape(const Function& function, int64_t position) const;
  // Returns the shape of the variable or list elements that a handle output refers to, or nullopt
  // for any other output.
  std::optional<Shape> HeldShape(const Node& node, int64_t port) const;

  // Returns the nodes that have a shape error or reached a limit, in topological order. The result
  // is empty until Run has brought the scope up to date.
  std::span<const Node* const> FaultyNodes(const Scope& scope) const;
  const ShapeFault* FaultOf(const Node& node) const;
  // Returns the first Merge whose shape still changed in the last round allowed, or null.
  const Node* UnsettledLoop(const Scope& scope) const;

  uint64_t nodes_inferred() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
