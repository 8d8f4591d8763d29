// What OpenCV's DNN module makes of a text graph.
#pragma once

#include <span>
#include <string_view>

#include "core/graph/model.h"

namespace graphdef {

// Whether the graph has an op that only OpenCV knows, or lacks what TensorFlow always writes.
bool LooksLikeOpenCv(const Model& model);

std::span<const std::string_view> OpenCvOps();  // users may register more

// Ops whose first input may be a constant of the weights file.
bool MayStartWithWeight(std::string_view op);

std::vector<std::string_view> MissingOpenCvAttrs(const NodeType& type);

}  // namespace graphdef
