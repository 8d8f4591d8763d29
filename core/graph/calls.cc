#include "core/graph/calls.h"

namespace graphdef {

std::vector<Call> CallsOf(const Node& node, const NodeType& type) {
  std::vector<Call> calls;
  if (!type.refers_to_functions()) return calls;
  if (type.callee != nullptr) {
    calls.push_back({.node = &node, .callee_name = type.op_name, .callee = type.callee});
    for (const Attr* attr : type.attrs) calls.back().bindings.push_back(*attr);
  }
  for (const Attr* attr : type.attrs) {
    for (size_t i = 0; i < attr->value.funcs().size(); ++i) {
      const FuncValue& func = attr->value.funcs()[i];
      calls.push_back({.node = &node,
                       .attr = attr->name,
                       .index = i,
                       .callee_name = func.name,
                       .callee = node.scope->graph->FindFunction(func.name),
                       .bindings = {func.attrs.begin(), func.attrs.end()}});
    }
  }
  return calls;
}

std::vector<Call> CallsIn(const Graph& graph) {
  std::vector<Call> calls;
  const auto add = [&](const Scope& scope) {
    for (const Node* node : scope.nodes) {
      if (!node->type->refers_to_functions()) continue;
      for (Call& call : CallsOf(*node)) calls.push_back(std::move(call));
    }
  };
  add(graph.scope);
  for (const Function* function : graph.functions) add(function->scope);
  return calls;
}

bool IsPartitionedCall(std::string_view op) {
  return op == "PartitionedCall" || op == "StatefulPartitionedCall";
}

bool IsDirect(const Call& call) {
  return call.by_op_name() || (call.attr == "f" && IsPartitionedCall(call.node->op()));
}

}  // namespace graphdef
