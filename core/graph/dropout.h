// Recognises the nodes that TensorFlow and Keras generate for a dropout.
#pragma once

#include <optional>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// A dropout turns uniform noise into a mask, scales its input, and applies the mask to that.
struct Dropout {
  const Node* output = nullptr;       // the Mul or Select that applies the mask
  const Reference* masked = nullptr;  // the input of `output` that carries the values
  // The edge by which the scaling reads the dropout's input. Null if no scaling was recognised.
  const Reference* input = nullptr;
  std::vector<const Node*> nodes;  // from the random op to `output`, and the scaling
};

bool IsUniformRandom(const NodeType& type);

// Returns the dropout whose noise comes from `random`, if there is one.
std::optional<Dropout> DropoutOf(const Node& random);

std::vector<Dropout> DropoutsIn(const Scope& scope);

}  // namespace graphdef
