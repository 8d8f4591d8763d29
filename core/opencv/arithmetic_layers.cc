// The layers that compute on each element, on each channel, or along an axis.
#include <algorithm>
#include <array>

#include "core/opencv/layer.h"
#include "core/opencv/layers.h"
#include "core/text/quote.h"

namespace graphdef::opencv {
namespace {

bool IsConvolution(std::string_view op) {
  return IsOneOf(op, {"Conv2D", "Conv3D", "DepthwiseConv2dNative", "Conv2DBackpropInput"});
}

// Returns the constant factor of a Mul, or null.
const Operand* FactorOf(const Imported& product) {
  const auto factor = std::ranges::find_if(product.operands, &Operand::is_constant);
  return factor != product.operands.end() ? &*factor : nullptr;
}

// Returns true if OpenCV makes the node the bias of `producer`.
bool IsBiasOf(Layer& layer, const Node& producer) {
  const Imported& made = layer.importer().Of(producer);
  if (layer.op() == "BiasAdd")
    return (IsConvolution(producer.op()) || producer.op() == "MatMul") && made.bias_add_users == 1;
  if (layer.op() != "Add") return false;
  if (producer.op() == "MatMul")
    return FactorOf(made) != nullptr && made.bias_add_users == 0 && made.add_users == 1;
  const Operand* factor = IsOneOf(producer.op(), {"Mul", "RealDiv"}) ? FactorOf(made) : nullptr;
  return factor != nullptr && factor->constant != nullptr && factor->constant->value_count > 1 &&
         made.add_users == 1;
}

void ImportBias(Layer& layer, size_t data) {
  const Node& producer = *layer.operand(data).producer();
  const Imported& made = layer.importer().Of(producer);
  if (made.has_fault) throw Layer::Stop();
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and a bias");
  if (layer.CountConstants() == 0) {
    layer.RefuseInput("misplaced-constant", data == 0 ? 1 : 0,
                      fmt::format("OpenCV takes the {} after a {} for its bias, which must be a "
                                  "constant{}",
                                  layer.op(), producer.op(),
                                  layer.op() == "Add" ? "; use AddV2 to add two layers" : ""));
  }
  const size_t index = layer.OnlyConstant("its bias");
  // The readers of the merged node are given its first input.
  if (!layer.result().users.empty()) layer.Data(0);
  const Weight* bias = layer.FloatTensor(index, "its bias");
  const bool is_scale = IsOneOf(producer.op(), {"Mul", "RealDiv"});
  const Dim channels = is_scale               ? FactorOf(made)->constant->value_count
                       : made.blob.rank() > 1 ? made.blob.dims[1]
                                              : Dim();
  if (bias != nullptr) {
    layer.Require(Compare(channels, bias->value_count), {index, data}, [&] {
      return fmt::format("the bias {} has {}, but {} has {}", layer.Name(index),
                         Counted(bias->value_count, "value"), layer.Name(data),
                         Counted(channels.example(), "channel"));
    });
    layer.Require(bias->value_count % 4 == 0 || is_scale ||
                      producer.op() == "Conv2DBackpropInput" ||
                      !Layer(layer.importer(), producer).Bool("loc_pred_transposed"),
                  {index, data}, [&] {
                    return fmt::format(
                        "{} has \"loc_pred_transposed\", so it needs 4 channels for "
                        "each box, but it has {}",
                        layer.Name(data), bias->value_count);
                  });
  }
  layer.SetOutput(made.blob);
  layer.result().merged_into = &producer;
}

// A constant is a scalar, or covers the dimensions from `axis` up to some later one.
void ImportWithConstant(Layer& layer, int64_t axis) {
  layer.NeedInputs(2, 2, "the data and a constant");
  const size_t index = layer.OnlyConstant("its operand");
  if (layer.op() == "RealDiv" && index == 0) {
    layer.RefuseInput("misplaced-constant", 0,
                      "OpenCV cannot divide a constant by a layer's output");
  }
  const Weight* constant = layer.Floats(index, "its operand");
  const Blob blob = layer.Data(1 - index);
  if (constant != nullptr && constant->value_count > 1 && axis >= 0 && axis < blob.rank()) {
    Fit fit = Fit::kNever;
    Dim covered = 1;
    for (int64_t i = axis; i < blob.rank(); ++i) {
      // A constant that spans the batch is of no use, so a single image is assumed.
      if (i > 0) covered = covered * blob.dims[i];
      fit = std::min(fit, Compare(covered, constant->value_count));
    }
    layer.Require(fit, {index, 1 - index}, [&] {
      return fmt::format(
          "{} needs a scalar or a value for each channel, but {} has {} and {} is {}", layer.op(),
          layer.Name(index), Counted(constant->value_count, "value"), layer.Name(1 - index),
          layer.Describe(blob));
    });
  }
  layer.SetOutput(blob);
}

// Returns true if the blob may have one value for each channel, which OpenCV broadcasts.
bool MayBeVector(const Blob& blob) {
  return std::all_of(blob.dims.begin() + std::min<int64_t>(2, blob.rank()), blob.dims.end(),
                     [](const Dim& dim) { return !dim.varies() && dim.example() <= 1; });
}

std::string UnequalShapesMessage(Layer& layer, const Blob& first, size_t index, const Blob& other) {
  return fmt::format("{} needs inputs of one shape, but {} is {} and {} is {}", layer.op(),
                     layer.Name(0), layer.Describe(first), layer.Name(index),
                     layer.Describe(other));
}

// OpenCV 5 multiplies and divides two layers with NumPy's broadcasting.
void ImportBroadcast(Layer& layer) {
  const Blob first = layer.Data(0);
  const Blob second = layer.Data(1);
  if (first.rank() != second.rank()) return layer.SetOutput({});
  Blob result{.dims = first.dims, .is_image = first.is_image || second.is_image};
  Fit fit = Fit::kPossible;
  for (int64_t axis = 0; axis < first.rank(); ++axis) {
    const Dim& a = first.dims[axis];
    const Dim& b = second.dims[axis];
    fit = std::max(fit, std::min({Compare(a, b), Compare(a, 1), Compare(b, 1)}));
    result.dims[axis] = Dim::Combine(a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
  }
  layer.Require(fit, {1, 0}, [&] { return UnequalShapesMessage(layer, first, 1, second); });
  layer.SetOutput(std::move(result));
}

// With a declared input, OpenCV 4 makes a Mul of unequal shapes a Scale, whose second input may
// have one value for each row of each channel.
bool ScalesRows(Layer& layer) {
  const Blob data = layer.Data(0);
  const Blob scale = layer.Data(1);
  if (!layer.importer().may_declare_shape() || data.rank() != 4 || scale.rank() != 4) return false;
  const int64_t values = Product(std::span(scale.dims).subspan(1)).declared();
  return values > 0 && values == (data.dims[1] * data.dims[2]).declared();
}

void ImportElementwise(Layer& layer) {
  Blob result = layer.Data(0);
  for (size_t i = 1; i < layer.size(); ++i) {
    const Blob other = layer.Data(i);
    if (result.rank() < 2 || other.rank() < 2) {
      result = {};
      continue;
    }
    const bool may_broadcast =
        result.rank() != other.rank() || MayBeVector(result) || MayBeVector(other);
    Fit fit = Compare(result.dims[1], other.dims[1]);
    for (int64_t axis = 2; axis < result.rank() && !may_broadcast; ++axis)
      fit = std::max(fit, Compare(result.dims[axis], other.dims[axis]));
    layer.Require(fit, {i, 0}, [&] { return UnequalShapesMessage(layer, result, i, other); });
    if (result.rank() != other.rank()) result = {};
    for (int64_t axis = 1; axis < result.rank(); ++axis) {
      Dim& dim = result.dims[axis];
      if (axis == 1 || !may_broadcast) {
        if (!dim.is_known()) dim = other.dims[axis];
      } else {
        dim = Dim::Combine(dim, other.dims[axis],
                           [](int64_t a, int64_t b) { return std::max(a, b); });
      }
    }
  }
  layer.SetOutput(std::move(result));
}

}  // namespace

void ImportActivation(Layer& layer) {
  // OpenCV feeds the first input in place of each spare one, which 5.0 runs only if the input's
  // shape is declared.
  layer.NeedInputs(
      1, layer.Since({5}) && !layer.importer().may_declare_shape() ? 1 : Layer::kAnyNumber,
      "the data");
  if (layer.op() == "LeakyRelu") layer.NeedAttrs({"alpha"});
  const Blob blob = layer.op() == "LRN" ? layer.Image(0) : layer.Data(0);
  if (layer.op() == "Softmax" && blob.rank() > 0) {
    const int64_t axis = layer.Int("axis");
    if (axis < -blob.rank() || axis >= blob.rank()) {
      layer.RefuseAttr(
          "attr-value", "axis",
          fmt::format("{} has rank {}, so it has no axis {}", layer.Name(0), blob.rank(), axis));
    }
  }
  layer.SetOutput(blob, static_cast<int64_t>(layer.size()));
}

void ImportAdd(Layer& layer) {
  for (size_t i = 0; i < layer.size(); ++i) {
    const Node* producer = layer.operand(i).producer();
    if (producer != nullptr && IsBiasOf(layer, *producer)) return ImportBias(layer, i);
  }
  layer.NeedInputs(2, layer.op() == "Sub" ? 2 : Layer::kAnyNumber, "two operands");
  if (layer.CountConstants() > 0) return ImportWithConstant(layer, 0);
  ImportElementwise(layer);
}

void ImportMul(Layer& layer) {
  layer.NeedInputs(2, 2, "two operands");
  if (layer.CountConstants() > 0)
    return ImportWithConstant(layer, layer.Attr("axis") != nullptr ? layer.Int("axis") : 1);
  if (layer.Since({5})) return ImportBroadcast(layer);
  if (layer.op() == "Mul" && ScalesRows(layer)) return layer.SetOutput(layer.Data(0));
  ImportElementwise(layer);
}

void ImportMatMul(Layer& layer) {
  layer.NeedInputs(2, 2, "the data and a weight");
  layer.layout() = Layout::kPlanar;
  if (layer.CountConstants() == 0 && layer.Since({4, 7})) {
    layer.Data(0);
    layer.Data(1);
    return;
  }
  const size_t index = layer.OnlyConstant("its weight");
  const Weight* weight = layer.FloatTensor(index, "its weight");
  if (layer.operand(index).source->index == 0 && layer.Since({4, 5, 1})) {
    layer.Refuse({.code = "output-index",
                  .input = layer.operand(index).written,
                  .message = "OpenCV's MatMul finds its weight only by its name without \":0\"",
                  .replacement = std::string(layer.operand(index).source->symbol->name())});
  }
  for (const std::string_view name : {"transpose_a", "transpose_b"}) {
    if (!layer.Bool(name)) continue;
    layer.Warn(
        {.code = "attr-value",
         .attr = name,
         .message = fmt::format("OpenCV ignores \"{}\" on a MatMul with a constant weight", name)});
  }
  const Blob input = layer.Data(1 - index);
  Blob blob{.dims = {input.rank() > 0 ? input.dims[0] : Dim(), {}}};
  if (weight != nullptr) {
    layer.Require(weight->dims.size() <= 2 || index == 0, {index}, [&] {
      return fmt::format("MatMul needs a weight of rank 2, but {} is {}", layer.Name(index),
                         DimsText(weight->dims));
    });
  }
  if (weight != nullptr && !weight->dims.empty() && weight->dims.size() <= 2) {
    // OpenCV flattens the data, and takes a weight that comes first as transposed.
    const std::array<int64_t, 2> dims{weight->dims[0],
                                      weight->dims.size() == 2 ? weight->dims[1] : 1};
    const int64_t width = dims.at(1 - index);
    const Dim given = input.rank() > 1 ? Product(std::span(input.dims).subspan(1)) : Dim();
    layer.Require(Compare(given, width), {index, 1 - index}, [&] {
      return fmt::format("the weight {} is {}, so it takes {}, but {} has {}", layer.Name(index),
                         DimsText(weight->dims), Counted(width, "value"), layer.Name(1 - index),
                         layer.Number(given));
    });
    blob.dims[1] = dims.at(index);
  }
  layer.SetOutput(std::move(blob));
}

void ImportBatchNorm(Layer& layer) {
  layer.NeedInputs(5, 5, "the data, a scale, an offset, a mean and a variance");
  const Blob blob = layer.Data(0);
  const Dim channels = blob.rank() > 1 ? blob.dims[1] : Dim();
  std::vector<size_t> vectors;
  for (size_t i = layer.Bool("is_training") ? 2 : 4; i >= 1; --i) {
    const Weight* vector = layer.Constant(i, "its statistics");
    // OpenCV takes a scale or an offset without `tensor_content` for absent.
    if (vector == nullptr || (i <= 2 && !vector->has_content)) continue;
    layer.FloatTensor(i, "its statistics");
    vectors.push_back(i);
  }
  layer.SetOutput(blob);
  if (vectors.empty()) return;
  const auto length = [&](size_t index) { return layer.operand(index).constant->value_count; };
  const size_t first = vectors.front();
  for (const size_t i : vectors) {
    if (length(i) == length(first)) continue;
    // Of two lengths, the one that differs from the channels is at fault.
    Fault fault{.code = "shape-mismatch",
                .input = layer.operand(channels.example() == length(i) ? first : i).written,
                .message = fmt::format(
                    "{} needs vectors of one length, but {} has {} and {} has {}", layer.op(),
                    layer.Name(i), Counted(length(i), "value"), layer.Name(first), length(first))};
    // OpenCV empties a kernel once a layer has read it, and then takes it for absent here.
    if (i <= 2 && layer.operand(i).constant->dims.size() > 1) return layer.Warn(std::move(fault));
    // OpenCV 4 does not check the offset's length.
    if (i != 2 || layer.Since({5})) layer.Refuse(std::move(fault));
    if (length(vectors.back()) == length(first) || vectors.back() == 2)
      return layer.Warn(std::move(fault));
  }
  if (channels.Satisfies([&](int64_t count) { return count == length(first); }) == Fit::kPossible)
    return;
  Fault fault{.code = "shape-mismatch",
              .input = layer.operand(0).written,
              .message = fmt::format("{} has {}, but the vectors of this {} have {}", layer.Name(0),
                                     Counted(channels.example(), "channel"), layer.op(),
                                     Counted(length(first), "value")),
              .related = {layer.operand(0).source}};
  // OpenCV compares the two only when it fuses the layer with a convolution.
  const Node* producer = layer.operand(0).producer();
  const Imported& made = layer.importer().Of(*producer);
  if (made.merged_into != nullptr) producer = made.merged_into;
  if (IsConvolution(producer->op()) && made.users.size() == 1 && !layer.Bool("is_training") &&
      length(first) > 1) {
    layer.Refuse(std::move(fault));
  }
  layer.Warn(std::move(fault));
}

void ImportClip(Layer& layer) {
  layer.NeedInputs(3, 3, "the data and two bounds");
  const Blob blob = layer.Data(0);
  for (size_t i = 1; i < 3; ++i) {
    const Weight* bound = layer.Floats(i, "a bound");
    layer.Require(bound == nullptr || bound->value_count == 1, {i}, [&] {
      return fmt::format("the bound {} must be a scalar, but it is {}", layer.Name(i),
                         DimsText(bound->dims));
    });
  }
  layer.SetOutput(blob);
}

void ImportL2Normalize(Layer& layer) {
  layer.NeedInputs(2, 2, "the data and axes");
  const Blob blob = layer.Data(0);
  layer.Integers(1, "its axes");
  layer.SetOutput(blob);
}

void ImportArgMax(Layer& layer) {
  layer.NeedInputs(1, Layer::kAnyNumber, "the data and an axis");
  const Blob blob = layer.Data(0);
  if (layer.size() == 2) {
    layer.Integers(1, "its axis");
  } else if (blob.rank() == 3) {
    // Without an axis, OpenCV reduces the first.
    layer.SetOutput({.dims = {blob.dims[1], blob.dims[2]}});
  }
}

void ImportReduction(Layer& layer) {
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and axes");
  layer.Data(0);
  const std::optional<std::vector<int64_t>> axes = layer.Integers(1, "its axes");
  const bool keeps = layer.Bool(layer.Attr("keepdims") != nullptr ? "keepdims" : "keep_dims");
  if (!axes) {
    if (!keeps) layer.layout() = Layout::kUnknown;
    return;
  }
  if (axes->size() == 1) {
    const int64_t axis = axes->front();
    if (!keeps || (axis != 1 && axis != 2)) return;
    Blob blob = layer.Image(0);
    blob.dims[axis + 1] = 1;
    return layer.SetOutput(std::move(blob));
  }
  layer.Require(*axes == std::vector<int64_t>{1, 2}, {1}, [&] {
    return fmt::format("OpenCV's {} takes one axis, or the axes 1 and 2, but {} has others",
                       layer.op(), layer.Name(1));
  });
  Blob blob = layer.Image(0);
  blob.dims.resize(2);
  // Old releases flatten the result, but connect its readers to the layer before that.
  if (keeps || !layer.Since({4, 5, 1})) {
    blob.dims.resize(4, 1);
  } else {
    layer.layout() = Layout::kPlanar;
  }
  layer.SetOutput(std::move(blob));
}

}  // namespace graphdef::opencv
