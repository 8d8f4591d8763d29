#include "core/rules/opencv.h"

#include <algorithm>

namespace graphdef {
namespace {

// The ops and layer types built into OpenCV 4.13 and 5.0.
// clang-format off
constexpr std::string_view kOps[] = {
    "Abs", "AbsVal", "Acos", "Acosh", "Add", "AddN", "AddV2", "ArgMax", "ArgMin", "Asin", "Asinh",
    "Atan", "Atanh", "AvgPool", "AvgPool3D", "BNLL", "BatchMatMul", "BatchNorm", "BatchToSpaceND",
    "BiasAdd", "BlockLSTM", "Cast", "Ceil", "ChannelsPReLU", "Clip", "ClipByValue", "Concat",
    "ConcatV2", "Const", "Conv2D", "Conv2DBackpropInput", "Conv3D", "Convolution", "Cos", "Cosh",
    "Crop", "CropAndResize", "Deconvolution", "DepthToSpace", "DepthwiseConv2dNative", "Dequantize",
    "DetectionOutput", "Dropout", "ELU", "Einsum", "Eltwise", "Elu", "Erf", "Exp", "ExpandDims",
    "Flatten", "Floor", "FusedBatchNorm", "FusedBatchNormV3", "FusedResizeAndPadConv2D", "GRU",
    "Gather", "Gelu", "HardSigmoid", "HardSwish", "Identity", "If", "InnerProduct", "Interp",
    "IsInf", "L2Normalize", "LRN", "LSTM", "LeakyRelu", "Log", "MVN", "MatMul", "Max", "MaxPool",
    "MaxPool3D", "MaxPoolGrad", "MaxUnpool", "Mean", "MirrorPad", "Mish", "Mul",
    "NonMaxSuppression", "Normalize", "NormalizeBBox", "OneHot", "PReLU", "PSROIPooling", "Pack",
    "Pad", "Padding", "Permute", "Placeholder", "PlaceholderWithDefault", "Pooling", "Power",
    "PriorBox", "Proposal", "ROIPooling", "Range", "ReLU", "ReLU6", "RealDiv", "Reciprocal",
    "Region", "Relu", "Relu6", "Reorg", "Requantize", "Reshape", "Resize", "ResizeBilinear",
    "ResizeNearestNeighbor", "Round", "Scale", "Selu", "Shape", "Shift", "ShuffleChannel",
    "Sigmoid", "Sign", "Silence", "Sin", "Sinh", "Size", "Slice", "SoftMax", "Softmax", "Softplus",
    "Softsign", "SpaceToBatchND", "SpaceToDepth", "Split", "Sqrt", "Square", "Squeeze",
    "StridedSlice", "Sub", "Sum", "Swish", "Tan", "TanH", "Tanh", "Tile", "TopK", "Transpose",
    "Unique",
};
// clang-format on

bool IsOneOf(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::find(ops.begin(), ops.end(), op) != ops.end();
}

bool HasUnresolvedInput(const Scope& scope) {
  return std::ranges::any_of(scope.nodes, [](const Node* node) {
    return std::ranges::any_of(node->inputs(),
                               [](const Reference& input) { return !input.symbol->is_defined(); });
  });
}

}  // namespace

bool LooksLikeOpenCv(const Model& model) {
  if (model.document().kind() != FileKind::kGraph) return false;
  const Graph& graph = *model.main_graph();
  const bool is_bare = graph.versions_block == nullptr && graph.functions.empty();
  size_t need_type = 0;
  size_t lack_type = 0;
  for (const auto& [type, nodes] : model.types()) {
    if (nodes == 0) continue;
    if (type->origin == OpOrigin::kUnknown &&
        (IsOneOf(type->op_name, {"PriorBox", "DetectionOutput", "Flatten", "L2Normalize"}) ||
         type->FindWritten("loc_pred_transposed") != nullptr)) {
      return true;
    }
    if (!is_bare || type->op == nullptr) continue;
    if (type->FindWritten("loc_pred_transposed") != nullptr) return true;
    if (type->op->FindAttr("T") == nullptr) continue;
    need_type += nodes;
    if (type->FindWritten("T") == nullptr) lack_type += nodes;
  }
  return need_type >= 10 && lack_type * 10 >= need_type * 9 && HasUnresolvedInput(graph.scope);
}

bool GoesWithWeights(const Model& model, const Weights& weights) {
  if (model.document().kind() != FileKind::kGraph) return false;
  const Graph& graph = *model.main_graph();
  if (graph.versions_block == nullptr) return true;
  size_t have_type = 0;
  size_t lack_type = 0;
  for (const auto& [type, nodes] : model.types()) {
    if (type->op == nullptr || type->op->FindAttr("T") == nullptr) continue;
    (type->FindWritten("T") != nullptr ? have_type : lack_type) += nodes;
  }
  return lack_type > have_type || std::ranges::any_of(weights, [&](const auto& entry) {
           const Symbol* symbol = graph.scope.FindSymbol(entry.first);
           if (!entry.second.is_constant || symbol == nullptr) return false;
           if (symbol->node == nullptr) return symbol->first_use != nullptr;
           return symbol->node->op() == "Const" &&
                  symbol->node->type->FindWritten("value") == nullptr;
         });
}

std::span<const std::string_view> OpenCvOps() { return kOps; }

bool MayStartWithWeight(std::string_view op) {
  return IsOneOf(
      op, {"Add", "AddN", "AddV2", "BatchMatMul", "Concat", "ConcatV2", "Conv2DBackpropInput",
           "Identity", "MatMul", "Mul", "Pack", "RealDiv", "Split", "Sub"});
}

std::vector<std::string_view> MissingOpenCvAttrs(const NodeType& type) {
  std::vector<std::string_view> needed;
  if (type.op_name == "LeakyRelu") {
    needed = {"alpha"};
  } else if (type.op_name == "Squeeze") {
    needed = {"squeeze_dims"};
  } else if (type.op_name == "DetectionOutput") {
    needed = {"num_classes",   "share_location", "background_label_id",
              "nms_threshold", "keep_top_k",     "code_type"};
  } else if (type.op_name == "PriorBox") {
    const bool by_sides =
        type.FindWritten("width") != nullptr || type.FindWritten("height") != nullptr;
    needed = {"variance", "min_size"};
    if (by_sides && type.FindWritten("min_size") == nullptr)
      needed = {"variance", "width", "height"};
  }
  std::erase_if(needed, [&](std::string_view name) { return type.FindWritten(name) != nullptr; });
  return needed;
}

}  // namespace graphdef
