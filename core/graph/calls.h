// Finds the library functions that a node calls.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

struct Call {
  const Node* node = nullptr;
  std::string_view attr;  // The attr that names the function. Empty if the node's op names it.
  size_t index = 0;       // The position in the attr's list of funcs.
  std::string_view callee_name;
  const Function* callee = nullptr;  // Null if the library has no such function.
  std::vector<Attr> bindings;

  bool by_op_name() const { return attr.empty(); }
};

// Returns the calls that `node` makes through its op name and its func attrs, including attrs whose
// names start with `_`. `type` is the node's own type, or the result of Instantiation::TypeOf.
std::vector<Call> CallsOf(const Node& node, const NodeType& type);
inline std::vector<Call> CallsOf(const Node& node) { return CallsOf(node, *node.type); }

// Returns all calls made by the graph's nodes, followed by those made in its function bodies.
std::vector<Call> CallsIn(const Graph& graph);

bool IsPartitionedCall(std::string_view op);

// Whether the call is made by op name or by a partitioned call. Such a call runs once whenever its
// node does, and TensorFlow's importer infers the shapes in its callee.
bool IsDirect(const Call& call);

}  // namespace graphdef
