// Shape functions for biases, normalization, losses, recurrent cells and quantization.
#include <algorithm>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

int64_t ChannelAxis(const OpContext& op) {
  return op.StringAttr("data_format").starts_with("NC") ? 1 : -1;
}

void BiasAdd(OpContext& op) {
  const int64_t channel = ChannelAxis(op);
  const Dims input = op.InAtLeast(0, channel == 1 ? 3 : 2);
  op.Set(0, input.With(channel, op.MergeDim(input, channel, op.In(1, 1), 0)));
}

void BiasAddGrad(OpContext& op) {
  const int64_t channel = ChannelAxis(op);
  op.Set(0, Dims{op.InAtLeast(0, channel == 1 ? 3 : 2)[channel]});
}

// Merges the channel dimension of `image` with the length of each vector input in [first, end).
Dims WithChannels(OpContext& op, Dims image, int64_t first, int64_t end) {
  const int64_t channel = ChannelAxis(op);
  for (int64_t i = first; i < end; ++i) {
    image = image.With(channel, op.MergeDim(image, channel, op.In(i, 1), 0));
  }
  return image;
}

int64_t BatchNormRank(const OpContext& op) {
  return op.StringAttr("data_format").size() == 5 ? 5 : 4;
}

void FusedBatchNorm(OpContext& op) {
  // In training without a running average, the mean and variance inputs are empty and not checked.
  const AttrValue* factor = op.type().Find("exponential_avg_factor");
  const bool averages = factor != nullptr && !factor->floats().empty() && factor->floats()[0] != 1;
  const bool reads_statistics = !op.BoolAttr("is_training") || averages;
  const Dims image = WithChannels(op, op.In(0, BatchNormRank(op)), 1, reads_statistics ? 5 : 3);
  op.Set(0, image);
  for (int64_t i = 1; i < 5; ++i) op.Set(i, Dims{image[ChannelAxis(op)]});
}

void FusedBatchNormGrad(OpContext& op) {
  const int64_t channel = ChannelAxis(op);
  Dims image = op.In(0, BatchNormRank(op));
  image = image.With(channel, op.MergeDim(image, channel, op.In(1, BatchNormRank(op)), channel));
  image = WithChannels(op, image, 2, 5);
  op.Set(0, image);
  op.Set(1, Dims{image[channel]});
  op.Set(2, Dims{image[channel]});
  op.SetOthers(Dims{0});
}

void SoftmaxCrossEntropy(OpContext& op) {
  Dims shape = Merged(op.In(0), op.In(1)).value_or(Dims());
  if (shape.rank() != 2 && (op.In(0).ranked() || op.In(1).ranked())) {
    shape = op.Broadcast(op.In(0), op.In(1));
    shape.origin = 0;
  }
  shape = op.WithRank(shape, 2);
  op.Set(0, Dims{shape[0]});
  op.Set(1, shape);
}

void BlockLstm(OpContext& op) {
  const Dims input = op.In(1, 3);
  op.SetOthers(Dims{input[0], input[1], op.Quotient(op.In(8, 1)[0], 4, 8)});
}

void LstmCellGrad(OpContext& op) { op.Set(1, Dims{op.In(0)[0], DimProduct(op.In(1)[1], 4)}); }

void CudnnRnn(OpContext& op) {
  const Dims input = op.In(0, 3);
  const Dims state = op.In(1, 3);
  const Dim directions = op.StringAttr("direction") == "bidirectional" ? 2 : 1;
  op.Set(0, input.With(2, DimProduct(state[2], directions)));
  op.Set(1, state);
  if (op.StringAttr("rnn_mode") != "lstm") {
    op.Set(2, Dims::Scalar());
  } else {
    op.Set(2, op.name() == "CudnnRNNV3" ? op.In(2, 3) : state);
  }
}

// Checks the min and max inputs at `first` and `first + 1`, and returns their shape. They are
// scalars, or vectors as long as the input's dimension `axis`.
Dims QuantisationRange(OpContext& op, int64_t first) {
  const int64_t axis = op.type().Int("axis").value_or(-1);
  if (axis < -1) return {};
  const int64_t rank = axis == -1 ? 0 : 1;
  Dims low = op.In(first, rank);
  const Dims high = op.In(first + 1, rank);
  if (axis == -1) return low;
  const Dims input = op.InAtLeast(0, std::min(axis, kMaxRank) + 1);
  return {op.MergeDim(input, axis, high, 0)};
}

void Quantise(OpContext& op) {
  op.Set(0, op.In(0));
  op.SetOthers(QuantisationRange(op, 1));
}

void QuantiseGradient(OpContext& op) {
  const Dims range = QuantisationRange(op, 2);
  for (const int64_t output : {1, 2}) op.Refine(output, range);
}

void UniformQuantizedConvolution(OpContext& op) {
  const int64_t rank = std::max(op.In(0).rank(), op.In(1).rank());
  if (op.In(0).ranked() && op.In(1).ranked()) op.In(1, op.In(0).rank());
  op.Set(0, Dims::OfRank(rank));
}

constexpr ShapeFunction kLayerOps[] = {
    {"BiasAdd BiasAddV1", BiasAdd},
    {"BiasAddGrad", BiasAddGrad},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 _FusedBatchNormEx", FusedBatchNorm},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", FusedBatchNormGrad},

    {"SoftmaxCrossEntropyWithLogits", SoftmaxCrossEntropy},

    {"LSTMBlockCellGrad", "[b,?] [?,c] -> [b,c] _ [c]", LstmCellGrad},
    {"BlockLSTM BlockLSTMV2", BlockLstm},
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", CudnnRnn},

    {"FakeQuantWithMinMaxVarsPerChannel", "[S,c] [c] [c] -> [S,c]"},
    {"FakeQuantWithMinMaxVarsPerChannelGradient", "[S,c] [S,c] [c] [c] -> [S,c] [c]"},
    {"QuantizeV2 Dequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 "
     "QuantizeAndDequantizeV4",
     Quantise},
    {"QuantizeAndDequantizeV4Grad", "S S R R -> S R", QuantiseGradient},
    {"QuantizedBiasAdd", "_ _ [] [] [] [] -> _ []", BiasAdd},
    {"QuantizedAdd QuantizedMul UniformQuantizedAdd", Broadcasting},
    {"UniformQuantizedConvolution UniformQuantizedConvolutionHybrid", UniformQuantizedConvolution},
};

}  // namespace

ShapeFunctions LayerOps() { return kLayerOps; }

}  // namespace graphdef::shapes
