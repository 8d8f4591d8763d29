// Follows sizes that a graph computes in floating point, such as `int(float(height) * 0.5)`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/evaluator/constant.h"
#include "core/graph/node_type.h"
#include "core/shapes/value.h"

namespace graphdef::shapes {

// Returns whether the node is a constant or an op of the evaluator, and reads or gives reals.
bool HasRealsToFold(const NodeType& type);

// Adds the elements to `outputs`, which hold the inferred shapes, if all tensors are tiny, all
// inputs are known, and TensorFlow is sure to compute the same bits. An output that `outputs` lacks
// has the shape of `other_outputs`.
void FoldReals(const NodeType& type, std::span<const Views> inputs, Views other_outputs,
               ValueTable& values, std::vector<Views>& outputs);

// Returns the tensor that `views` describes, if all its elements are known.
std::optional<evaluator::Constant> KnownConstant(const Views& views, DataType dtype);

}  // namespace graphdef::shapes
