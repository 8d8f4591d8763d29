// Describes a shape error in a node. Nodes with the same NodeType and equal input shapes share one
// ShapeFault, so it identifies inputs by position and not by name.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/schema/attr_value.h"

namespace graphdef {

struct Node;

struct ShapeFault {
  enum class Kind : uint8_t {
    kRefused,    // TensorFlow's importer also detects the error, and rejects the graph
    kDeduced,    // only our inference detects the error; the graph still imports
    kHarmless,   // TensorFlow tolerates the mismatch
    kUnchecked,  // no error is known, but a limit stopped the inference; `reason` names the limit
  };

  // An input that is involved in the error.
  struct Operand {
    int64_t input = 0;  // the index among the input tensors, with list arguments expanded
    Shape shape;
    bool is_handle = false;  // `shape` is the shape of the tensor that the handle refers to
  };

  Kind kind = Kind::kRefused;
  std::string_view reason;  // printed after the op's name, such as "needs rank 2"
  std::span<const Operand> operands;
  std::string_view attr;   // the attr to report the error on, if any
  bool by_kernel = false;  // a kernel check found the error, and no shape function did

  // Set if the error occurs inside a function that the node calls: the failing node in the
  // function's body, and that node's error.
  const Node* callee_node = nullptr;
  const ShapeFault* callee_fault = nullptr;
};

}  // namespace graphdef
