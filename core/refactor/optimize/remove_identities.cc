// Removes the nodes that pass their input on unchanged.
#include <algorithm>

#include "core/refactor/optimize/passes.h"

namespace graphdef::refactor::passes {
namespace {

// A meta graph can be loaded and trained further, and SymbolicGradient differentiates at run time.
bool MayBeDifferentiated(const Graph& graph) {
  return graph.meta_graph != nullptr ||
         std::ranges::any_of(graph.scope.model->types(), [](const Model::TypeUse& use) {
           return use.nodes > 0 && use.type->op_name == "SymbolicGradient";
         });
}

bool HasShape(const shapes::Dims& actual, const shapes::Dims& wanted) {
  return !wanted.ranked() ||
         (actual.ranked() && std::ranges::equal(actual.sizes(), wanted.sizes(),
                                                [](shapes::Dim size, shapes::Dim needed) {
                                                  return needed < 0 || size == needed;
                                                }));
}

// Returns whether an op other than Identity gives its first input as its only output.
bool ActsAsIdentity(MutableNode& node, const PassContext& context, bool needs_gradients) {
  const std::string_view op = node.op();
  if (op == "StopGradient" || op == "PreventGradient") return !needs_gradients;
  if (op == "Snapshot") return context.IsPure(node);  // otherwise its input may be overwritten
  if (op == "AddN") return node.inputs().size() == 1;
  if (op == "Cast") return node.type().Type("SrcT") == node.type().Type("DstT");
  if (op == "EnsureShape") {
    const Shape* shape = node.type().ShapeAttr("shape");
    return shape != nullptr && HasShape(context.ShapeOf(node.inputs()[0]), shapes::Dims(*shape));
  }
  if (op == "Transpose") {
    const std::span<const int64_t> order = context.ViewsOf(node.inputs()[1]).best->elements;
    for (int64_t axis = 0; axis < std::ssize(order); ++axis) {
      if (order[axis] != axis) return false;
    }
    return !order.empty();
  }
  if (op != "Reshape") return false;
  const shapes::Dims shape = context.ShapeOf({&node, 0});
  return shape.is_full() && HasShape(context.ShapeOf(node.inputs()[0]), shape);
}

}  // namespace

size_t RemoveIdentities(PassContext& context) {
  const bool needs_gradients = MayBeDifferentiated(context.editor().graph());
  size_t count = 0;
  for (MutableNode* node : context.Analyze()) {
    if (!context.MayChange(*node)) continue;
    bool is_changed = ActsAsIdentity(*node, context, needs_gradients);
    if (is_changed) context.BecomeIdentity(*node, node->inputs()[0]);
    if (node->op() == "Identity" || node->op() == "IdentityN") {
      // In a meta graph, an IdentityN may carry a custom gradient.
      const bool has_gradient = needs_gradients && node->type().FindWritten("_gradient_op_type");
      is_changed |= !has_gradient && context.RemoveIdentity(*node);
    }
    count += is_changed;
  }
  return count;
}

}  // namespace graphdef::refactor::passes
