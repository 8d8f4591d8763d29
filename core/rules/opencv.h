// Describes how OpenCV's DNN module reads a text graph, where that differs from TensorFlow.
#pragma once

#include <optional>
#include <string_view>

#include "core/graph/model.h"
#include "core/graph/weights.h"
#include "core/rules/finding.h"

namespace graphdef {

class RuleContext;

// Returns true if only a graph for OpenCV has a node with this op or these attrs.
bool IsOpenCvOnly(const NodeType& type);

// Returns true if the graph seems written for OpenCV: it uses an op or attr that only OpenCV has,
// or it has undefined inputs and omits the `versions` and `T` attrs that TensorFlow always writes.
bool LooksLikeOpenCv(const Model& model);

// Returns true if `weights` seem meant for this graph. A setting may cover TensorFlow's own graphs
// too: those have a `versions` field, their `T` attrs, and all their constants.
bool GoesWithWeights(const Model& model, const Weights& weights);

// Returns true if the first input of `op` may be a constant defined only in the weights file.
bool MayStartWithWeight(std::string_view op);

// Returns the one error for a SavedModel, a meta graph or a training graph that is given to OpenCV.
// It stands in for all other findings, which would have the same remedy.
std::optional<Finding> FindUnfrozenGraph(RuleContext& context);

// A check_opencv_net hook: reports the net's faults that have the running rule's code.
void ReportOpenCvFaults(RuleContext& context);

}  // namespace graphdef
