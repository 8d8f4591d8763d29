#include "core/shapes/run_failure.h"

#include <algorithm>

#include "core/graph/calls.h"
#include "core/shapes/call_inference.h"

namespace graphdef {
namespace {

// Follows a fault through calls to the kernel that raises it. Returns nullopt if a branch on the
// way may not be taken, or if only shape inference minds the fault and no kernel does.
std::optional<RunFailure> KernelFailure(const Node* node, const ShapeFault* fault) {
  for (; fault->callee_node != nullptr; fault = fault->callee_fault) {
    if (node->op().ends_with("If") || node->op().ends_with("Case")) return std::nullopt;
    node = fault->callee_node;
  }
  if (node->type->refers_to_functions() || node->op() == "AssignVariableOp") return std::nullopt;
  // Grappler may fuse these into the op before them, and the fused kernel does not compare sizes.
  if (node->op() == "BiasAdd" || node->op().starts_with("FusedBatchNorm")) return std::nullopt;
  return RunFailure{node, std::string(fault->reason)};
}

shapes::Views VariableHolding(const Node& variable, const Shape& shape,
                              shapes::ValueTable& values) {
  const shapes::Value* value = values.Get(shapes::Dims(shape));
  if (variable.op() == "VarHandleOp") {
    const shapes::Held held{value, variable.type->Type("dtype")};
    value = values.Get(shapes::Dims(Shape{.unknown_rank = false}), {}, std::span(&held, 1));
  }
  return {value, value};
}

}  // namespace

std::optional<RunFailure> FindRunFailure(const Graph& graph, const std::vector<bool>& needed,
                                         const std::unordered_map<const Node*, Shape>& held,
                                         const Interrupt& interrupt) {
  struct Inference {
    OrderCache orders;
    shapes::ValueTable values;
    shapes::NodeInference nodes{values, calls};
    shapes::CallInference calls;

    explicit Inference(const Model& model) : calls(model, orders, values, nodes) {}
  } inference(*graph.scope.model);
  inference.calls.Prepare(interrupt);

  // A node that has no result may not run, because it follows a Switch or a node that is invalid.
  std::vector<const shapes::NodeResult*> results(graph.scope.nodes.size());
  std::vector<DataInput> sources;
  std::vector<shapes::Views> inputs;
  const auto may_not_run = [&](const DataInput& source) {
    return source.node == nullptr || results[source.node->position] == nullptr;
  };
  for (const Node* node : inference.orders.Get(graph.scope, interrupt).sorted) {
    interrupt.Poll();
    if (!needed[node->position] || node->type->flow == FlowRole::kSwitch ||
        !shapes::ExpandSoundInputs(*node, *node->type, nullptr, sources) ||
        std::ranges::any_of(sources, may_not_run)) {
      continue;
    }
    inputs.clear();
    for (const DataInput& source : sources) {
      const auto variable = held.find(source.node);
      inputs.push_back(variable != held.end()
                           ? VariableHolding(*source.node, variable->second, inference.values)
                           : results[source.node->position]->Output(source.port));
    }
    const shapes::NodeResult& result =
        inference.nodes.Infer(graph, *node->type, inputs, shapes::Declarations::kIgnored);
    results[node->position] = &result;
    if (result.fault == nullptr) continue;
    if (std::optional<RunFailure> failure = KernelFailure(node, result.fault)) return failure;
  }
  return std::nullopt;
}

}  // namespace graphdef
