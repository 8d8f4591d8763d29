// The names that a reader knows a node's inputs and outputs by.
#pragma once

#include <cstdint>
#include <string>

#include "core/graph/scope.h"

namespace graphdef {

// A name is that of the op's argument, such as `axis` or `values[2]`. A partitioned call, a branch
// and a loop pass one list on to a function, so their tensors take the names in that function's
// signature. The names are untrusted text, and empty where unknown.
class PortNames {
 public:
  explicit PortNames(const Node& node);

  // Names the `count` input tensors that start at `position`.
  std::string Input(int64_t position, int64_t count = 1) const;
  std::string Output(int64_t port) const;

 private:
  const NodeType& type_;
  const Function* callee_ = nullptr;
  int64_t first_passed_ = 0;  // A branch keeps its first input, the condition, to itself.
};

}  // namespace graphdef
