// Kernel checks for convolutions, pooling and resizing.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/kernels/kernel_checks.h"

namespace graphdef::shapes {
namespace {

bool HasChannelsFirst(const OpContext& op) {
  return op.StringAttr("data_format").starts_with("NC");
}

// Returns an attr that has one number for each dimension, in the order batch, space, channels. It
// is empty if the op lacks the attr, or if the attr is too short to have those parts.
Ints PerDimension(const OpContext& op, std::string_view attr) {
  const std::span<const int64_t> given = op.IntsAttr(attr);
  if (given.size() < 4) return {};
  Ints numbers(given.begin(), given.end());
  if (HasChannelsFirst(op)) std::rotate(numbers.begin() + 1, numbers.begin() + 2, numbers.end());
  return numbers;
}

void CheckWindowAttr(OpContext& op, std::string_view attr, bool may_span_channels) {
  const Ints numbers = PerDimension(op, attr);
  if (numbers.empty()) return;
  const auto fail = [&](std::string_view wanted) {
    const std::span<const int64_t> given = op.IntsAttr(attr);
    op.FailAttr(attr, fmt::format("needs {} to be {}, but gets {}", attr, wanted,
                                  ToString(Ints(given.begin(), given.end()))));
  };
  if (*std::min_element(numbers.begin(), numbers.end() - 1) < 1) fail("positive");
  if (numbers.front() != 1) fail("1 in the batch dimension, which is the first");
  if (numbers.back() != 1 && !may_span_channels) {
    fail(fmt::format("1 in the channel dimension, which is the {}",
                     HasChannelsFirst(op) ? "second" : "last"));
  }
}

void SpatialWindow(OpContext& op) {
  for (const std::string_view attr : {"strides", "ksize", "ksizes", "dilations", "rates"}) {
    CheckWindowAttr(op, attr, /*may_span_channels=*/false);
  }
}

void ForwardConvolution(OpContext& op) {
  SpatialWindow(op);
  if (op.In(1).count() == 0 && op.In(1)[-1] > 0) op.Fail("needs a filter that is not empty", {1});
}

void DepthwiseWindow(OpContext& op) {
  CheckWindowAttr(op, "strides", /*may_span_channels=*/false);
  if (const Ints strides = PerDimension(op, "strides");
      !strides.empty() && strides[1] != strides[2]) {
    op.FailAttr("strides",
                fmt::format("needs equal strides for rows and columns, but gets {} and {}",
                            strides[1], strides[2]));
  }
}

// Checks that a window of the spatial sizes `window` turns `input` into the shape of `gradient`.
void CheckGradientSizes(OpContext& op, const Dims& input, const Dims& window,
                        const Dims& gradient) {
  const Ints strides = PerDimension(op, "strides");
  const std::string_view padding = op.StringAttr("padding");
  if (op.failed() || std::ssize(strides) != window.rank() + 2 || padding == "EXPLICIT" ||
      std::ranges::any_of(op.IntsAttr("dilations"), [](int64_t rate) { return rate != 1; })) {
    return;
  }
  for (int64_t i = 0; i < window.rank(); ++i) {
    const int64_t axis = i + (HasChannelsFirst(op) ? 2 : 1);
    const Dim covered = padding == "VALID" ? window[i] : 1;
    if (covered < 1 || input[axis] < covered || gradient[axis] < 0) continue;
    const Dim wanted = (input[axis] - covered) / strides[i + 1] + 1;
    if (gradient[axis] == wanted) continue;
    op.Fail(fmt::format("needs size {} in dimension {} of the gradient, but gets {}", wanted, axis,
                        gradient[axis]),
            {0, 2});
  }
}

void CheckExplicitPaddings(OpContext& op) {
  const size_t count = op.IntsAttr("explicit_paddings").size();
  if (op.StringAttr("padding") != "EXPLICIT" || count == 8) return;
  op.FailAttr("padding", fmt::format("needs 8 explicit_paddings, but gets {}", count));
}

// Compares the gradient in input 2 with the output of the forward convolution.
void ConvolutionGradient(OpContext& op) {
  const bool is_depthwise = op.name().starts_with("Depthwise");
  const bool of_input = op.name().find("BackpropInput") != std::string_view::npos;
  if (is_depthwise) {
    DepthwiseWindow(op);
  } else {
    SpatialWindow(op);
  }
  CheckExplicitPaddings(op);
  const int64_t rank = op.name().starts_with("Conv3D") ? 5 : 4;
  const int64_t sizes = of_input ? 0 : 1;
  if (std::ranges::count(KnownElements(op, sizes), -1) > 0) {
    op.Fail("cannot use -1 as the size of a dimension", {sizes});
  }
  // Conv2DBackpropInput also takes only the two spatial sizes.
  const Dims given = of_input ? op.AsShape(0) : op.In(0);
  const Dims input =
      op.WithRank(op.name() == "Conv2DBackpropInput" && given.rank() == 2 ? Dims() : given, rank);
  const Dims filter = op.WithRank(of_input ? op.In(1) : op.AsShape(1), rank);
  const Dims gradient = op.In(2, rank);
  if (input.count() == 0 || filter.count() == 0 || gradient.count() == 0) return;

  const int64_t channels = HasChannelsFirst(op) ? 1 : -1;
  op.MergeDim(input, 0, gradient, 0);
  if (is_depthwise) op.MergeDim(input, channels, filter, -2);
  op.ExpectDim(gradient, channels, is_depthwise ? DimProduct(filter[-2], filter[-1]) : filter[-1]);
  CheckGradientSizes(op, input, filter.Before(-2), gradient);
}

void PoolWindow2D(OpContext& op) {
  CheckWindowAttr(op, "ksize", /*may_span_channels=*/true);
  CheckWindowAttr(op, "strides", /*may_span_channels=*/true);
  const Ints window = PerDimension(op, "ksize");
  if (window.size() != 4 || window[3] == 1) return;
  if (op.name() != "MaxPool") {
    CheckWindowAttr(op, "ksize", /*may_span_channels=*/false);
  } else if (window[1] != 1 || window[2] != 1) {
    op.FailAttr("ksize", "pools across channels or across rows and columns, but not across both");
  }
}

void MaxPoolGradient(OpContext& op) {
  SpatialWindow(op);
  CheckExplicitPaddings(op);
  const Ints window = PerDimension(op, "ksize");
  if (window.size() != 4 || op.failed() || op.In(0).count() == 0) return;
  CheckGradientSizes(op, op.In(0), {window[1], window[2]}, op.In(2));
}

// This kernel does not check that the numbers are positive.
void AvgPoolGradient(OpContext& op) {
  const auto is_positive = [](int64_t number) { return number > 0; };
  if (std::ranges::all_of(op.IntsAttr("ksize"), is_positive) &&
      std::ranges::all_of(op.IntsAttr("strides"), is_positive)) {
    PoolWindow2D(op);
  }
}

void ResizeImage(OpContext& op) {
  if (op.BoolAttr("align_corners") && op.BoolAttr("half_pixel_centers")) {
    op.FailAttr("half_pixel_centers", "cannot have both align_corners and half_pixel_centers");
  }
  for (const int64_t size : KnownElements(op, 1)) {
    if (size < 1) op.Fail(fmt::format("needs a positive size, but gets {}", size), {1});
  }
  const Dims image = op.In(0);
  if (image[1] == 0 || image[2] == 0 || image[3] == 0) op.Fail("cannot resize an empty image", {0});
}

constexpr ShapeFunction kWindowChecks[] = {
    {"Conv2D Conv3D", ForwardConvolution},
    {"Dilation2D ExtractImagePatches MaxPool3D AvgPool3D", SpatialWindow},
    {"DepthwiseConv2dNative", DepthwiseWindow},
    {"Conv2DBackpropInput Conv2DBackpropFilter Conv3DBackpropInputV2 Conv3DBackpropFilterV2 "
     "DepthwiseConv2dNativeBackpropInput DepthwiseConv2dNativeBackpropFilter",
     ConvolutionGradient},
    {"MaxPool AvgPool MaxPoolWithArgmax", PoolWindow2D},
    {"MaxPoolGrad", "[?,?,?,?] [a,b,c,d] [a,b,c,d] ->", MaxPoolGradient},
    {"AvgPoolGrad", "[4] [?,?,?,?] ->", AvgPoolGradient},
    {"ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea", ResizeImage},
};

}  // namespace

ShapeFunctions WindowChecks() { return kWindowChecks; }

}  // namespace graphdef::shapes
