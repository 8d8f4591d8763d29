// The functions that a node calls.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

struct Call {
  const Node* node = nullptr;
  std::string_view attr;  // the func-valued attr; empty for a call by op name
  size_t index = 0;       // in a list of funcs
  std::string_view callee_name;
  const Function* callee = nullptr;  // null if the library lacks it
  std::vector<Attr> bindings;

  bool by_op_name() const { return attr.empty(); }
};

// By op name, and through func attrs, those starting with `_` included. `type` is the node's own,
// or what an Instantiation makes of it.
std::vector<Call> CallsOf(const Node& node, const NodeType& type);
inline std::vector<Call> CallsOf(const Node& node) { return CallsOf(node, *node.type); }

// Every call in the graph's nodes and then in its functions.
std::vector<Call> CallsIn(const Graph& graph);

bool IsPartitionedCall(std::string_view op);

}  // namespace graphdef
