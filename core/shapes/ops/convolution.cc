// Shape functions for sliding-window ops: convolutions, pooling and patch extraction.
#include <fmt/core.h>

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
  const bool volume = op.name().find("3D") != std::string_view::npos;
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

// Returns the output size along `axis`, which is the number of positions that the window can take.
Dim WindowCount(OpContext& op, int64_t axis, Dim size, Dim window, int64_t stride,
                int64_t dilation) {
  if (stride < 1 || dilation < 1) {
    op.Fail(fmt::format("needs positive strides and dilations, but gets {}",
                        std::min(stride, dilation)));
    return kUnknownDim;
  }
  const std::string_view padding = op.StringAttr("padding");
  if (padding == "SAME") return size <= 0 ? size : (size - 1) / stride + 1;
  if (padding == "EXPLICIT") {
    const std::span<const int64_t> amounts = op.IntsAttr("explicit_paddings");
    if (amounts.size() != 8) {
      op.FailAttr("explicit_paddings",
                  fmt::format("needs 8 entries in explicit_paddings, but gets {}", amounts.size()));
      return kUnknownDim;
    }
    if (axis >= 4) return kUnknownDim;
    size = DimSum(size, DimSum(amounts[2 * axis], amounts[2 * axis + 1]));
  }
  const Dim reach = window > 0 ? DimSum(DimProduct(window - 1, dilation), 1) : kUnknownDim;
  if (size < 0 || reach < 0) return kUnknownDim;
  // The kernels of these two ops return an empty output if the window is slightly too large.
  if (op.name() == "ExtractImagePatches" || op.name() == "Dilation2D") {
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
  for (int64_t i = 0; i < format.spatial_count; ++i) {
    const int64_t axis = format.spatial(i);
    input = input.With(
        axis, WindowCount(op, axis, input[axis], window[i], strides[axis], dilations[axis]));
  }
  return input;
}

Dims SlideFilter(OpContext& op, const Format& format, const Dims& input, const Dims& filter) {
  const Ints strides = PerDimension(op, "strides", format.rank());
  const Ints dilations =
      PerDimension(op, op.name() == "Dilation2D" ? "rates" : "dilations", format.rank());
  return Slide(op, format, input, filter, strides, dilations);
}

void Convolution(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  if (!format) return;
  const Dims input = op.In(0, format->rank());
  const Dims filter = op.In(1, format->rank());
  const Dim depth = input[format->channel()];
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
  op.Set(0, SlideFilter(op, *format, input, filter).With(format->channel(), filter[-1]));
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
  if (op.name().starts_with("MaxPool") && format.spatial_count == 2 &&
      (sizes[channel] != 1 || strides[channel] != 1)) {
    shape = shape.With(
        channel, WindowCount(op, channel, shape[channel], sizes[channel], strides[channel], 1));
  }
  op.Set(0, shape);
  if (op.name() == "MaxPoolWithArgmax") op.Set(1, shape);
}

void Pool(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  if (!format) return;
  const Ints sizes = PerDimension(op, "ksize", format->rank());
  PoolWith(op, *format, sizes, PerDimension(op, "strides", format->rank()));
}

void PoolByInputs(OpContext& op) {
  const std::optional<Format> format = FormatOf(op);
  const std::optional<Ints> sizes = op.Constant(1);
  const std::optional<Ints> strides = op.Constant(2);
  if (format && sizes && strides) PoolWith(op, *format, *sizes, *strides);
}

void ExtractPatches(OpContext& op) {
  const Format format;
  const Dims input = op.In(0, format.rank());
  const Dims window = Dims(PerDimension(op, "ksizes", format.rank())).Before(-1).From(1);
  const Ints strides = PerDimension(op, "strides", format.rank());
  const Ints rates = PerDimension(op, "rates", format.rank());
  op.Set(0, Slide(op, format, input, window, strides, rates)
                .With(-1, DimProduct(input[-1], window.count())));
}

constexpr ShapeFunction kConvolutionOps[] = {
    {"Conv2D Conv3D _FusedConv2D", Convolution},
    {"QuantizedConv2D", "_ _ [] [] [] [] -> _ []", Convolution},
    {"DepthwiseConv2dNative _FusedDepthwiseConv2dNative Dilation2D", ChannelwiseFilter},
    {"Conv2DBackpropInput", Conv2DBackpropInput},
    {"DepthwiseConv2dNativeBackpropInput AvgPoolGrad", "=[a,b,c,d] -> [a,b,c,d]"},
    {"Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter", "_ =[a,b,c,d] -> [a,b,c,d]"},
    {"Conv3DBackpropInputV2 AvgPool3DGrad", "=[a,b,c,d,e] -> [a,b,c,d,e]"},
    {"Conv3DBackpropFilterV2", "_ =[a,b,c,d,e] -> [a,b,c,d,e]"},
    {"Dilation2DBackpropInput", "S -> S"},
    {"Dilation2DBackpropFilter", "_ S -> S"},
    {"MaxPool AvgPool MaxPool3D AvgPool3D MaxPoolWithArgmax", Pool},
    {"QuantizedMaxPool QuantizedAvgPool", "_ [] [] -> _ []", Pool},
    {"MaxPoolV2", "[?,?,?,?] [4] [4] -> _", PoolByInputs},
    {"MaxPoolGrad MaxPoolGradV2 MaxPoolGradWithArgmax FractionalMaxPoolGrad",
     "[a,b,c,d] -> [a,b,c,d]"},
    {"MaxPool3DGrad", "[a,b,c,d,e] -> [a,b,c,d,e]"},
    {"MaxPoolGradGrad MaxPool3DGradGrad", Pool},
    {"ExtractImagePatches", ExtractPatches},
};

}  // namespace

ShapeFunctions ConvolutionOps() { return kConvolutionOps; }

}  // namespace graphdef::shapes
