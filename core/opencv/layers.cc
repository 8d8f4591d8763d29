#include "core/opencv/layers.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/opencv/layer.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef::opencv {
namespace {

void ImportPlaceholder(Layer& layer) {
  // OpenCV takes a bool for a training flag, which is no input of the net.
  if (layer.node().type->Type("dtype") == DataType::kBool) return;
  layer.SetOutput(layer.importer().InputBlob(layer.node()), 0);
}

void ImportExpandDims(Layer& layer) {
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and an axis");
  layer.Data(0);
  layer.Integers(1, "its axis");
  layer.layout() = Layout::kUnknown;
  if (!layer.Since({5}) && !layer.importer().may_declare_shape()) {
    layer.Refuse({.code = "missing-attr",
                  .message = "OpenCV's ExpandDims needs the Placeholder to declare its whole "
                             "\"shape\""});
  }
}

void ImportMaxPoolGrad(Layer& layer) {
  layer.NeedInputs(3, 3, "the pooling's input, its output and the data");
  for (size_t i = 0; i < 3; ++i) layer.Data(i);
}

void ImportBlockLstm(Layer& layer) {
  layer.NeedInputs(9, 9, "as in TensorFlow");
  layer.Data(1);
  layer.Floats(4, "its kernel");
  layer.Floats(8, "its bias");
  layer.layout() = Layout::kUnknown;
}

void ImportResizeAndConvolution(Layer& layer) {
  layer.NeedInputs(4, 4, "the data, a size, paddings and a kernel");
  layer.Image(0);
  layer.Integers(1, "its size");
  layer.Floats(3, "its kernel");
}

// Returns true if the node has no layer of its own, because it completes the pattern of another.
bool MergeIntoProducer(Layer& layer) {
  Importer& importer = layer.importer();
  for (size_t i = 0; i < layer.size(); ++i) {
    const Node* producer = layer.operand(i).producer();
    if (layer.operand(i).kind == Operand::Kind::kBroken) throw Layer::Stop();
    if (producer == nullptr) continue;
    const Imported& made = importer.Of(*producer);
    if (made.has_fault) throw Layer::Stop();
    if (made.merged_into != nullptr && layer.op() != "Maximum") producer = made.merged_into;
    const auto may_be_scalar = [](const Operand& operand) {
      return operand.is_constant() &&
             (operand.constant == nullptr || operand.constant->value_count == 1);
    };
    if (layer.op() == "Maximum"
            ? IsOneOf(producer->op(), {"Mul", "RealDiv"}) &&
                  std::ranges::any_of(importer.Of(*producer).operands, may_be_scalar)
            : IsOneOf(producer->op(), {"Conv2D", "Conv3D", "DepthwiseConv2dNative"})) {
      if (layer.op() == "Maximum") layer.NeedInputs(2, 2, "a product and its factor");
      layer.SetOutput(made.blob);
      layer.result().merged_into = producer;
      return true;
    }
  }
  return false;
}

// Returns an op of the release that computes the same from the same inputs, or "".
std::string_view EquivalentOp(std::string_view op, const Release& release) {
  static const std::map<std::string_view, std::string_view> kEquivalents{
      {"AddV2", "Add"},
      {"BiasAddV1", "BiasAdd"},
      {"CheckNumerics", "Identity"},
      {"Div", "RealDiv"},
      {"FusedBatchNormV2", "FusedBatchNorm"},
      {"FusedBatchNormV3", "FusedBatchNorm"},
      {"Snapshot", "Identity"},
      {"StopGradient", "Identity"},
  };
  const auto found = kEquivalents.find(op);
  return found != kEquivalents.end() && release.Has(found->second) ? found->second : "";
}

[[noreturn]] void RefuseOp(Layer& layer) {
  const Release& release = layer.importer().release();
  const bool has_target = !layer.importer().setup().targets.empty();
  Fault fault{.code = "unknown-op",
              .level = has_target ? Fault::Level::kRefused : Fault::Level::kSuspect,
              .message = "OpenCV has no built-in layer " + Quoted(layer.op()),
              .replacement = std::string(EquivalentOp(layer.op(), release))};
  // OpenCV 4.2 finds its own layers in any case.
  const auto matches = [&](const auto& entry) {
    return std::ranges::equal(entry.first, layer.op(), [](unsigned char a, unsigned char b) {
      return std::tolower(a) == std::tolower(b);
    });
  };
  if (!layer.Since({4, 3}) && std::ranges::any_of(release.layers, matches))
    fault.level = Fault::Level::kSuspect;
  const auto later = std::ranges::find_if(Releases(), [&](const Release& other) {
    return other.version > release.version && other.Has(layer.op());
  });
  if (later != Releases().end()) fault.message += " before " + later->name;
  if (!fault.replacement.empty()) {
    fault.message += fmt::format("; {} does the same", Quoted(fault.replacement));
    layer.Refuse(std::move(fault));
  }
  if (layer.node().type->op == nullptr && later == Releases().end()) {
    Speller speller(layer.op());
    for (const auto& entry : release.layers) speller.Consider(entry.first);
    fault.replacement = speller.best();
  }
  if (!fault.replacement.empty()) {
    fault.message += DidYouMean(fault.replacement);
  } else if (layer.op() == "Maximum") {
    fault.message += "; it takes one only after a Mul by a scalar, as a leaky ReLU";
  } else if (layer.op() == "BatchToSpaceND") {
    fault.message += "; it takes one only right after a convolution or its BiasAdd";
  } else {
    fault.message += "; it fails at forward() unless your program registers one";
  }
  layer.Refuse(std::move(fault));
}

// Checks the parameters of one of OpenCV's own layers, which it takes from the scalar attrs.
void CheckOwnParameters(Layer& layer, size_t constants) {
  const auto has_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](auto name) { return layer.Attr(name) != nullptr; });
  };
  std::string_view needs;
  if (IsOneOf(layer.op(), {"Convolution", "Deconvolution"})) {
    if (!has_any({"kernel_size", "kernel_h"})) needs = R"(attrs such as "kernel_size")";
  } else if (layer.op() == "Pooling") {
    if (!has_any(
            {"pool", "kernel_size", "kernel_h", "kernel_w", "pooled_w", "pooled_h", "output_dim"}))
      needs = R"(attrs such as "pool" and "kernel_size")";
  } else if (layer.op() == "InnerProduct") {
    if (constants > 0 && !has_any({"num_output"})) needs = R"(attr "num_output")";
  } else if (layer.op() == "Resize") {
    if (!has_any({"interpolation"})) needs = R"(attr "interpolation")";
  } else if (IsOneOf(layer.op(), {"Eltwise", "Gather"})) {
    if (layer.size() - constants < 2) needs = "two inputs that are not constants";
  } else if (layer.op() == "PReLU") {
    if (constants == 0) needs = "a constant with its slopes";
  } else if (layer.op() == "Interp") {
    if (layer.size() - constants < 2 &&
        !has_any({"zoom_factor", "zoom_factor_x", "width", "height"}))
      needs = R"(attrs such as "width" and "height")";
  } else if (layer.op() == "BatchNorm") {
    if (constants < 2 || (constants > 3 && !has_any({"has_weight", "has_bias"})))
      needs = R"(a mean and a variance, and "has_weight" and "has_bias" for further constants)";
  } else if (layer.importer().release().layers.at(layer.op()) && constants == 0 &&
             std::ranges::all_of(layer.node().type->attrs, [](const Attr* attr) {
               return attr->value.is_list || attr->value.kind == AttrKind::kType ||
                      attr->name == "data_format";
             })) {
    needs = "attrs or constants that this node lacks";
  }
  if (needs.empty()) return;
  layer.Refuse({.code = "missing-attr",
                .message = fmt::format("{} names a layer of OpenCV's own, which needs {}",
                                       Quoted(layer.op()), needs)});
}

// OpenCV takes any other op for the name of a layer, and passes the constants to it as weights.
void ImportOwnLayer(Layer& layer) {
  const size_t constants = layer.CountConstants();
  CheckOwnParameters(layer, constants);
  if (layer.size() == 0) layer.NeedInputs(1, Layer::kAnyNumber, "the data");
  if (layer.op() == "Square" && layer.Since({4, 7})) layer.NeedInputs(1, 1, "the data");
  if (constants == layer.size()) layer.Data(0);
  std::vector<Blob> inputs;
  for (size_t i = 0; i < layer.size(); ++i) {
    if (!layer.operand(i).is_constant()) inputs.push_back(layer.Data(i));
  }
  if (inputs.size() == 1 &&
      IsOneOf(layer.op(), {"AbsVal", "BNLL",  "Ceil",     "Cos",     "ELU",      "Erf",
                           "Floor",  "Gelu",  "Log",      "MVN",     "Mish",     "Normalize",
                           "PReLU",  "Power", "ReLU",     "ReLU6",   "Round",    "Scale",
                           "Selu",   "Sign",  "Sin",      "SoftMax", "Softplus", "Sqrt",
                           "Swish",  "TanH",  "Softsign", "Square",  "HardSwish"})) {
    layer.SetOutput(inputs.front(), 0);
  }
}

using ImportFunction = void (*)(Layer&);

ImportFunction FunctionFor(std::string_view op) {
  static const std::map<std::string_view, ImportFunction> kFunctions{
      {"Abs", ImportActivation},
      {"Add", ImportAdd},
      {"AddN", ImportAdd},
      {"AddV2", ImportAdd},
      {"ArgMax", ImportArgMax},
      {"ArgMin", ImportArgMax},
      {"AvgPool", ImportPooling},
      {"AvgPool3D", ImportPooling},
      {"BatchMatMul", ImportMatMul},
      {"BiasAdd", ImportAdd},
      {"BlockLSTM", ImportBlockLstm},
      {"ClipByValue", ImportClip},
      {"Concat", ImportConcat},
      {"ConcatV2", ImportConcat},
      {"Conv2D", ImportConvolution},
      {"Conv2DBackpropInput", ImportDeconvolution},
      {"Conv3D", ImportConvolution},
      {"CropAndResize", ImportCropAndResize},
      {"DepthwiseConv2dNative", ImportConvolution},
      {"DetectionOutput", ImportDetectionOutput},
      {"Elu", ImportActivation},
      {"Exp", ImportActivation},
      {"ExpandDims", ImportExpandDims},
      {"Flatten", ImportFlatten},
      {"FusedBatchNorm", ImportBatchNorm},
      {"FusedBatchNormV3", ImportBatchNorm},
      {"FusedResizeAndPadConv2D", ImportResizeAndConvolution},
      {"L2Normalize", ImportL2Normalize},
      {"LRN", ImportActivation},
      {"LeakyRelu", ImportActivation},
      {"MatMul", ImportMatMul},
      {"Max", ImportReduction},
      {"MaxPool", ImportPooling},
      {"MaxPool3D", ImportPooling},
      {"MaxPoolGrad", ImportMaxPoolGrad},
      {"Mean", ImportReduction},
      {"MirrorPad", ImportPad},
      {"Mul", ImportMul},
      {"Pack", ImportPack},
      {"Pad", ImportPad},
      {"Placeholder", ImportPlaceholder},
      {"PriorBox", ImportPriorBox},
      {"RealDiv", ImportMul},
      {"Relu", ImportActivation},
      {"Relu6", ImportActivation},
      {"Reshape", ImportReshape},
      {"ResizeBilinear", ImportResize},
      {"ResizeNearestNeighbor", ImportResize},
      {"Sigmoid", ImportActivation},
      {"Slice", ImportSlice},
      {"Softmax", ImportActivation},
      {"SpaceToBatchND", ImportSpaceToBatch},
      {"Split", ImportSplit},
      {"Squeeze", ImportFlatten},
      {"StridedSlice", ImportSlice},
      {"Sub", ImportAdd},
      {"Sum", ImportReduction},
      {"Tanh", ImportActivation},
      {"Transpose", ImportTranspose},
  };
  const auto found = kFunctions.find(op);
  return found != kFunctions.end() ? found->second : ImportOwnLayer;
}

}  // namespace

void ImportLayer(Layer& layer) {
  if (IsOneOf(layer.op(), {"Maximum", "BatchToSpaceND"}) && MergeIntoProducer(layer)) return;
  if (!layer.importer().release().Has(layer.op())) RefuseOp(layer);
  FunctionFor(layer.op())(layer);
}

}  // namespace graphdef::opencv
