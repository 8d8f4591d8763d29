// Computes the outputs of a node from constant inputs, as TensorFlow's CPU kernels do.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/evaluator/constant.h"
#include "core/graph/node_type.h"

namespace graphdef::evaluator {

// Returns whether there is a kernel for the op, and all its inputs and outputs are real or
// integral.
bool CanEvaluate(const NodeType& type);

// Returns whether the smallest change of a real input can change the result by much, as for Floor,
// a comparison or a cast to an integer.
bool IsDiscontinuous(const NodeType& type);

// Returns the node's outputs, which have `output_sizes`. Shape inference must have given those
// sizes for these inputs without a fault, and the caller decides whether they are too large to
// compute. Returns nullopt where TensorFlow would fail, or where its result depends on the machine:
// on an integer overflow, or where arithmetic meets a NaN.
std::optional<std::vector<Constant>> Evaluate(const NodeType& type,
                                              std::span<const Constant> inputs,
                                              std::span<const Sizes> output_sizes);

}  // namespace graphdef::evaluator
