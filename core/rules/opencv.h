// Describes how OpenCV's DNN module reads a text graph, where that differs from TensorFlow.
#pragma once

#include <span>
#include <string_view>

#include "core/graph/model.h"
#include "core/graph/weights.h"

namespace graphdef {

// Returns true if the graph seems written for OpenCV: it uses an op or attr that only OpenCV has,
// or it has undefined inputs and omits the `versions` and `T` attrs that TensorFlow always writes.
bool LooksLikeOpenCv(const Model& model);

// Returns true if `weights` seem meant for this graph. A setting may cover TensorFlow's own graphs
// too: those have a `versions` field, their `T` attrs, and all their constants.
bool GoesWithWeights(const Model& model, const Weights& weights);

// Returns the ops that OpenCV supports out of the box. A program can register more.
std::span<const std::string_view> OpenCvOps();

// Returns true if the first input of `op` may be a constant defined only in the weights file.
bool MayStartWithWeight(std::string_view op);

std::vector<std::string_view> MissingOpenCvAttrs(const NodeType& type);

}  // namespace graphdef
