// Why a node's shapes do not fit. Nodes of one type with equal inputs share a fault, so it names
// inputs by position.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/schema/attr_value.h"

namespace graphdef {

struct Node;

struct ShapeFault {
  enum class Kind : uint8_t {
    kRefused,   // TensorFlow's importer finds it too
    kDeduced,   // it takes more than the importer knows
    kHarmless,  // TensorFlow goes on

  };

  // An input that has a part in the fault.
  struct Operand {
    int64_t input = 0;  // a flat position
    Shape shape;
    bool is_handle = false;  // `shape` is that of what the handle holds
  };

  Kind kind = Kind::kRefused;
  std::string_view reason;  // follows the op's name: "needs rank 2"
  std::span<const Operand> operands;
  std::string_view attr;  // the attr to point at, if any

  // When the node calls a function that fails on these arguments: where in the body, and why.
  const Node* callee_node = nullptr;
  const ShapeFault* callee_fault = nullptr;
};

}  // namespace graphdef
