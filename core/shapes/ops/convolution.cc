// Shape functions for sliding-window ops: convolutions, pooling and patch extraction.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// The positions of the channel and spatial dimensions in an op's `data_format`.
struct Format {
  int64_t spatial_count = 2;
  bool channels_first = false;

  int64_t rank() const { return spatial_count + 2; }
  int64_t channel() const { return channels_first ? 1 : rank() - 1; }
  int64_t spatial(int64_t index) const { return index + (channels_first ? 2 : 1); }
};

// Returns nullopt for layouts that only GPU graph rewrites produce; those are not inferred.
std::optional<Format> FormatOf(const OpContext& op) {
  const std::string_view format = op.StringAttr("data_format");
  if (format == "NCHW_VECT_C" || op.StringAttr("filter_format").starts_with('O')) {
    return std::nullopt;
  }
  const bool volume =
      op.name().find("3D") != std::string_view::npos || op.name() == "ExtractVolumePatches";
  return Format{volume ? 3 : 2, format.starts_with("NC")};
}

// Reads a list attr that has one entry per dimension. Returns all ones if the op has no such attr.
Ints PerDimension(OpContext& op, std::string_view attr, int64_t rank) {
  const std::span<const int64_t> entries = op.IntsAttr(attr);
  if (std::ssize(entries) == rank) return {entries.begin(), entries.end()};
  if (op.type().op->FindAttr(attr) != nullptr) {
    op.FailAttr(attr,
                fmt::format("needs {} entries in {}, but gets {}", rank, attr, entries.size()));
  }
  Ints ones(rank, 1);
  return ones;
}

// Returns the attr that lists the padding before and after each dimension, or "" if none is in use.
std::string_view PaddingsAttr(const OpContext& op) {
  if (op.StringAttr("padding") == "EXPLICIT") return "explicit_paddings";
  const bool has_list =
      op.name().starts_with("QuantizedConv") && !op.IntsAttr("padding_list").empty();
  return has_list ? "padding_list" : "";
}

void CheckPaddings(OpContext& op, const Format& format) {
  const std::string_view attr = PaddingsAttr(op);
  if (attr.empty()) {
    if (op.IntsAttr("explicit_paddings").empty()) return;
    op.FailAttr("explicit_paddings", R"(takes explicit_paddings only with padding "EXPLICIT")");
    return;
  }
  const std::span<const int64_t> amounts = op.IntsAttr(attr);
  const int64_t count = 2 * format.rank();
  if (std::ssize(amounts) != count) {
    op.FailAttr(attr,
                fmt::format("needs {} entries in {}, but gets {}", count, attr, amounts.size()));
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    if (amounts[i] < 0) op.FailAttr(attr, fmt::format("cannot pad by {}", amounts[i]));
    if (amounts[i] > 0 && (i / 2 == 0 || i / 2 == format.channel())) {
      op.FailAttr(attr, "cannot pad the batch or the channels");
    }
  }
}

// Returns the output size along `axis`, which is the number of positions that the window can take.
Dim WindowCount(OpContext& op, int64_t axis, Dim size, Dim window, int64_t stride,
                int64_t dilation) {
  if (stride < 1 || dilation < 1) {
    op.Fail(fmt::format("needs positive strides and dilations, but gets {}",
                        std::min(stride, dilation)));
    return kUnknownDim;
  }
  if (const std::string_view attr = PaddingsAttr(op); !attr.empty()) {
    const std::span<const int64_t> amounts = op.IntsAttr(attr);
    if (std::ssize(amounts) < 2 * axis + 2) return kUnknownDim;
    size = DimSum(size, DimSum(amounts[2 * axis], amounts[2 * axis + 1]));
  } else if (op.StringAttr("padding") == "SAME") {
    return size <= 0 ? size : (size - 1) / stride + 1;
  }
  const Dim reach = window > 0 ? DimSum(DimProduct(window - 1, dilation), 1) : kUnknownDim;
  if (size < 0 || reach < 0) return kUnknownDim;
  // The kernels of these ops return an empty output if the window is slightly too large.
  if (op.name().ends_with("Patches") || op.name() == "Dilation2D") {
    if (reach > size && (reach - size) / 2 < stride) return 0;
  }
  if (reach > size) {
    op.Fail(fmt::format("cannot fit a window of {} into a dimension of {}", reach, size), {0});
    return kUnknownDim;
  }
  return (size - reach) / stride + 1;
}

// Returns `input` with each spatial dimension replaced by its output size. `window` has one entry
// per spatial dimension.
Dims Slide(OpContext& op, const Format& format, Dims input, const Dims& window, const Ints& strides,
           const Ints& dilations) {
  CheckPaddings(op, format);
  for (int64_t i = 0; i < format.spatial_count; ++i) {
    const int64_t axis = format.spatial(i);
    input = input.With(
        axis, WindowCount(op, axis, input[axis], window[i], strides[axis], dilations[axis]));
  }
  return input;
}

Dims SlideFilter(OpContext& op, const Format& format, const Dims& input, const Dims& filter) {
  const Ints strides = PerDimension(op, "strides", format.rank());
  Ints dilations(format.rank(), 1);
  if (op.name() != "Conv" || !op.IntsAttr("dilations").empty()) {
    dilations = PerDimension(op, op.name() == "Dilation2D" ? "rates" : "dilations", format.rank());
  }
  // TensorFlow's importer confuses the dilations of the rows and the columns in this layout.
  if (op.StringAttr("data_format") == "NCDHW") std::swap(dilations[3], dilations[4]);
  return Slide(op, format, input, filter, strides, dilations);
}

Dims Convolve(OpContext& op, const Format& format, const Dims& input) {
  const Dims filter = op.In(1, format.rank());
  const Dim depth = input[format.channel()];
  if (depth >= 0 && filter[-2] >= 0) {
    if (filter[-2] == 0 || depth % filter[-2] != 0) {
      op.Fail(fmt::format("needs the input's depth {} to be a multiple of the filter's depth {}",
                          depth, filter[-2]),
              {0, 1});
    } else if (const Dim groups = depth / filter[-2];
               groups > 0 && filter[-1] > 0 && filter[-1] % groups != 0) {
      op.Fail(fmt::format("cannot divide {} filters among {} groups", filter[-1], groups), {0, 1});
    }
  }
  return SlideFilter(op, format, input, filter).With(format.channel(), filter[-1]);
}

void Convolution(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  if (format) op.Set(0, Convolve(op, *format, op.In(0, format->rank())));
}

// The op Conv has two or three spatial dimensions, and any number of batch dimensions.
void GeneralConvolution(OpContext& op) {
  if (!op.In(0).ranked() || !op.In(1).ranked()) return;
  const int64_t batch = std::min(op.IntAttrAtLeast("batch_dims", 0), kMaxRank);
  op.InAtMost(1, 5);
  const Format format{op.InAtLeast(1, 4).rank() - 2,
                      op.StringAttr("data_format") == "CHANNELS_FIRST"};
  if (op.failed()) return;
  const Dims input = op.In(0, batch + format.rank() - 1);
  const Dims image = Dims{kUnknownDim} + input.From(batch);
  const Dim groups = op.IntAttrAtLeast("groups", 1);
  op.ExpectDim(image, format.channel(), DimProduct(op.In(1)[-2], groups));
  op.Set(0, input.Before(batch) + Convolve(op, format, image).From(1));
}

void PaddedConvolution(OpContext& op) {
  const int64_t paddings = op.input_count() - 2;
  op.ExpectKnown(op.In(paddings)[0] >= 0, paddings, "the number of paddings");
  op.Merge(op.In(paddings), Dims{4, 2});
  op.In(0, 4);
  op.Set(0, Dims::OfRank(4).With(3, op.In(paddings + 1, 4)[3]));
}

// The shape function of depthwise convolution and Dilation2D, which filter each channel separately.
void ChannelwiseFilter(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  if (!format) return;
  const bool multiplies = op.name() != "Dilation2D";
  const Dims input = op.In(0, 4);
  const Dims filter = op.In(1, multiplies ? 4 : 3);
  const Dim depth = op.MergeDim(input, format->channel(), filter, 2);
  op.Set(0, SlideFilter(op, *format, input, filter)
                .With(format->channel(), multiplies ? DimProduct(depth, filter[3]) : depth));
}

void Conv2DBackpropInput(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  if (!format) return;
  const Dims filter = op.In(1, 4);
  const Dims gradient = op.In(2, 4);
  Dims shape = op.AsShape(0);
  if (shape.rank() == 2) {  // `input_sizes` may give only the height and the width
    shape = Dims::OfRank(4)
                .With(format->spatial(0), shape[0])
                .With(format->spatial(1), shape[1])
                .With(format->channel(), filter[2]);
  }
  shape = op.WithRank(shape, 4);
  op.Set(0, shape.With(0, op.MergeDim(shape, 0, gradient, 0)));
}

void PoolWith(OpContext& op, const Format& format, const Ints& sizes, const Ints& strides) {
  std::vector<Dim> window;
  for (int64_t i = 0; i < format.spatial_count; ++i) window.push_back(sizes[format.spatial(i)]);
  Dims shape =
      Slide(op, format, op.In(0, format.rank()), Dims(window), strides, Ints(format.rank(), 1));
  const int64_t channel = format.channel();
  if (op.name().find("MaxPool") != std::string_view::npos && format.spatial_count == 2 &&
      (sizes[channel] != 1 || strides[channel] != 1)) {
    shape = shape.With(
        channel, WindowCount(op, channel, shape[channel], sizes[channel], strides[channel], 1));
  }
  op.Set(0, shape);
  if (op.name() == "MaxPoolWithArgmax") op.Set(1, shape);
}

void Pool(OpContext& op) {
  if (op.StringAttr("data_format") == "NCHW_VECT_C") op.In(0, 5);
  const std::optional<Format> format = FormatOf(op);
  if (!format) return;
  const Ints sizes = PerDimension(op, "ksize", format->rank());
  PoolWith(op, *format, sizes, PerDimension(op, "strides", format->rank()));
}

void PoolByInputs(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  const std::optional<Ints> sizes = op.Constant(op.input_count() - 2);
  const std::optional<Ints> strides = op.Constant(op.input_count() - 1);
  op.In(0, format ? 4 : 5);
  if (!format) return;
  if (sizes && strides) PoolWith(op, *format, *sizes, *strides);
}

// The second-order gradients take one more tensor of the input's shape, and one of the output's.
void PoolGradGrad(OpContext& op) {
  op.input_count() > 3 ? PoolByInputs(op) : Pool(op);
  const bool has_argmax = op.name().ends_with("Argmax");
  op.Merge(op.In(0), op.In(has_argmax ? 1 : 2));
  op.Merge(op.In(has_argmax ? 2 : 1), Dims(op.Output(0)->shape));
}

void FractionalPool(OpContext& op) {
  Dims shape = op.In(0, 4);
  const AttrValue* attr = op.type().Find("pooling_ratio");
  const std::span<const float> ratios = attr != nullptr ? attr->floats() : std::span<const float>();
  if (ratios.size() != 4) {
    op.FailAttr("pooling_ratio",
                fmt::format("needs 4 entries in pooling_ratio, but gets {}", ratios.size()));
    return;
  }
  for (int64_t axis = 0; axis < 4; ++axis) {
    if (ratios[axis] < 1) op.FailAttr("pooling_ratio", "needs ratios of 1 or more");
    const float size = std::floor(static_cast<float>(shape[axis]) / ratios[axis]);
    const bool is_known = shape[axis] >= 0 && size >= 0 && size < 0x1p62F;
    shape = shape.With(axis, is_known ? static_cast<Dim>(size) : kUnknownDim);
  }
  op.Set(0, shape);
  op.Set(1, Dims{shape[1]});
  op.Set(2, Dims{shape[2]});
}

void FractionalPoolGrad(OpContext& op) {
  if (op.Constant(0)) {
    op.Set(0, op.AsShape(0));
  } else {
    op.Set(0, Dims::OfRank(4));
  }
}

void ExtractPatches(OpContext& op) {
  const Format format = FormatOf(op).value_or(Format());
  const Dims input = op.In(0, format.rank());
  const Dims window = Dims(PerDimension(op, "ksizes", format.rank())).Before(-1).From(1);
  const Ints strides = PerDimension(op, "strides", format.rank());
  const Ints rates = PerDimension(op, "rates", format.rank());
  const Dim depth = DimProduct(input[-1], window.count());
  // TensorFlow's importer gives rank 4 even to patches of a volume, unless its size is known.
  if (!input.Before(-1).From(1).is_full() && format.spatial_count == 3) {
    op.Set(0, Dims{input[0], kUnknownDim, kUnknownDim, depth});
    return;
  }
  op.Set(0, Slide(op, format, input, window, strides, rates).With(-1, depth));
}

constexpr ShapeFunction kConvolutionOps[] = {
    {"Conv2D Conv3D _FusedConv2D", Convolution},
    {"Conv", GeneralConvolution},
    {"FusedPadConv2D FusedResizeAndPadConv2D", PaddedConvolution},
    {"QuantizedConv2D QuantizedConv2DAndRelu QuantizedConv2DAndReluAndRequantize "
     "QuantizedConv2DAndRequantize QuantizedConv2DPerChannel QuantizedConv2DWithBias "
     "QuantizedConv2DWithBiasAndRelu QuantizedConv2DWithBiasAndReluAndRequantize "
     "QuantizedConv2DWithBiasAndRequantize QuantizedConv2DWithBiasSumAndRelu "
     "QuantizedConv2DWithBiasSumAndReluAndRequantize "
     "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize",
     Convolution},
    {"QuantizedDepthwiseConv2D QuantizedDepthwiseConv2DWithBias "
     "QuantizedDepthwiseConv2DWithBiasAndRelu QuantizedDepthwiseConv2DWithBiasAndReluAndRequantize",
     ChannelwiseFilter},
    {"DepthwiseConv2dNative _FusedDepthwiseConv2dNative Dilation2D", ChannelwiseFilter},
    {"Conv2DBackpropInput", Conv2DBackpropInput},
    {"DepthwiseConv2dNativeBackpropInput AvgPoolGrad", "=[a,b,c,d] -> [a,b,c,d]"},
    {"Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter", "_ =[a,b,c,d] -> [a,b,c,d]"},
    {"Conv3DBackpropInputV2 AvgPool3DGrad", "=[a,b,c,d,e] -> [a,b,c,d,e]"},
    {"Conv3DBackpropFilterV2", "_ =[a,b,c,d,e] -> [a,b,c,d,e]"},
    {"MaxPool AvgPool MaxPool3D AvgPool3D MaxPoolWithArgmax", Pool},
    {"QuantizedMaxPool QuantizedAvgPool", "_ [] [] -> _ []", Pool},
    {"MaxPoolV2", "_ [4] [4] -> _", PoolByInputs},
    {"MaxPoolGradGrad MaxPool3DGradGrad MaxPoolGradGradWithArgmax", PoolGradGrad},
    {"MaxPoolGradGradV2", "_ _ _ [4] [4] -> _", PoolGradGrad},
    {"FractionalAvgPool FractionalMaxPool", FractionalPool},
    {"FractionalAvgPoolGrad", FractionalPoolGrad},
    {"ExtractImagePatches ExtractVolumePatches", ExtractPatches},
};

}  // namespace

ShapeFunctions ConvolutionOps() { return kConvolutionOps; }

}  // namespace graphdef::shapes
