#include "core/graph/outputs.h"

#include <algorithm>
#include <unordered_set>

#include "core/graph/fetches.h"
#include "core/graph/model.h"

namespace graphdef {
namespace {

bool HasConsumers(const Node& node) {
  for (const Reference* use = node.symbol->first_use; use != nullptr; use = use->next_use) {
    if (use->kind != ReferenceKind::kColocation) return true;
  }
  return false;
}

// Whether `node` is the read that TensorFlow adds to every variable, even to an unused one.
bool IsVariableSnapshot(const Node& node) {
  if (node.op() == "ReadVariableOp") return node.name().ends_with("/Read/ReadVariableOp");
  const Node* source = node.input_count > 0 ? node.inputs()[0].target() : nullptr;
  return source != nullptr && IsVariableOp(source->op()) && node.name().ends_with("/read");
}

// Returns the LoopCond of the loop that an Exit node belongs to, or null for any other node.
const Node* LoopOf(const Node& exit) {
  if (exit.type->flow != FlowRole::kExit || exit.input_count == 0) return nullptr;
  const Node* gate = exit.inputs()[0].target();
  return gate != nullptr && gate->input_count > 1 ? gate->inputs()[1].target() : nullptr;
}

// Recognizes nodes that TensorFlow's cond, while_loop, gradient and variable code creates and
// leaves unused. They have no consumers, but are not outputs of the graph.
class UnusedByproducts {
 public:
  UnusedByproducts(const Scope& scope, const Interrupt& interrupt) {
    for (const Node* node : scope.nodes) {
      interrupt.Poll();
      const Node* loop = LoopOf(*node);
      if (loop != nullptr && HasConsumers(*node)) consumed_loops_.insert(loop);
      const std::string_view op = node->op();
      trains_ = trains_ || op.starts_with("Apply") || op.starts_with("ResourceApply") ||
                op.starts_with("SparseApply") || op.starts_with("ResourceSparseApply");
    }
  }

  bool Contains(const Node& sink) const {
    const std::string_view name = sink.name();
    if (name.ends_with("/switch_t") || name.ends_with("/switch_f")) return true;
    // In a graph without an optimizer, an unused gradient may be an intended output.
    if (trains_ && name.find("_grad/") != std::string_view::npos) return true;
    return consumed_loops_.contains(LoopOf(sink)) || IsVariableSnapshot(sink);
  }

 private:
  std::unordered_set<const Node*> consumed_loops_;
  bool trains_ = false;
};

bool IsComputed(const Node& node) {
  return !IsInputOp(node.op()) && !IsVariableOp(node.op()) && node.op() != "Const";
}

}  // namespace

bool IsInputOp(std::string_view op) {
  return op == "Placeholder" || op == "PlaceholderV2" || op == "PlaceholderWithDefault" ||
         op == "_Arg";
}

Sinks SinksOf(const Graph& graph, const Interrupt& interrupt) {
  const Scope& scope = graph.scope;
  const NodeSet init_and_saver = InitAndSaverNodes(scope, EndpointsAround(graph), interrupt);
  const UnusedByproducts byproducts(scope, interrupt);
  Sinks sinks;
  for (const Node* node : scope.nodes) {
    interrupt.Poll();
    if (init_and_saver[node->position] || HasConsumers(*node)) continue;
    // Unused placeholders are skipped, because freezing a graph can leave dozens of them.
    if (IsInputOp(node->op()) && node->op() != "_Arg") continue;
    sinks.all.push_back(node);
    if (IsComputed(*node) && !byproducts.Contains(*node)) sinks.outputs.push_back(node);
  }
  return sinks;
}

bool IsCallerOutput(const Endpoint& endpoint) {
  return endpoint.place == Endpoint::kSignatureOutput &&
         !endpoint.owner.starts_with("__saved_model_");
}

bool IsServed(const Graph& graph) {
  return graph.scope.model->document().kind() == FileKind::kSavedModel &&
         graph.meta_graph != nullptr && graph.meta_graph->tags.contains("serve");
}

Execution LikelyExecutionOf(const Graph& graph, std::string_view signature,
                            std::span<const std::string> fetches, const Interrupt& interrupt) {
  std::vector<std::string> names;
  std::ranges::copy_if(fetches, std::back_inserter(names), [&](const std::string& fetch) {
    return FindEndpointNode(graph.scope, fetch) != nullptr;
  });
  if (names.empty() && std::ranges::none_of(EndpointsAround(graph), IsCallerOutput)) {
    for (const Node* node : SinksOf(graph, interrupt).outputs) names.emplace_back(node->name());
  }
  return ExecutionOf(graph, signature, names, interrupt);
}

}  // namespace graphdef
