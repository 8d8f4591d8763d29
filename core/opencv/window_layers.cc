// The layers that slide a window over an image, or change its height and width.
#include <algorithm>
#include <array>
#include <cctype>

#include "core/opencv/layer.h"
#include "core/opencv/layers.h"
#include "core/text/quote.h"

namespace graphdef::opencv {
namespace {

using HeightAndWidth = std::array<int64_t, 2>;

// Reads `strides` or `ksize`. Returns nullopt for a window of three dimensions.
std::optional<HeightAndWidth> ReadWindow(Layer& layer, std::string_view name) {
  if (layer.Attr(name) == nullptr) return HeightAndWidth{1, 1};
  const Layout layout = WrittenLayout(layer.node()).value_or(Layout::kUnknown);
  const size_t channels = layout == Layout::kNchw ? 1 : layout == Layout::kNdhwc ? 4 : 3;
  const size_t height = layout == Layout::kNchw ? 2 : 1;
  const std::string_view example = layout == Layout::kNchw    ? "[1, 1, 2, 2] for NCHW"
                                   : layout == Layout::kNdhwc ? "[1, 2, 2, 2, 1] for NDHWC"
                                                              : "[1, 2, 2, 1]";
  const std::span<const int64_t> values = layer.IntList(name);
  if (values.empty()) {
    layer.RefuseAttr(
        "attr-type", name,
        fmt::format("OpenCV takes \"{}\" as a list of ints, such as {}", name, example));
  }
  if (values.size() < 4 || values.size() > 5 || values.size() <= channels) {
    layer.RefuseAttr(
        "attr-value", name,
        fmt::format("OpenCV needs a value in \"{}\" for each dimension, as in {}", name, example));
  }
  if (values[0] != 1 || values[channels] != 1) {
    layer.RefuseAttr(
        "attr-value", name,
        fmt::format("\"{}\" must be 1 for the batch and the channels, as in {}", name, example));
  }
  if (values[height] < 1 || values[height + 1] < 1)
    layer.RefuseAttr("attr-value", name, fmt::format("\"{}\" must be at least 1", name));
  if (layout == Layout::kNdhwc) return std::nullopt;
  return HeightAndWidth{std::min<int64_t>(values[height], INT32_MAX),
                        std::min<int64_t>(values[height + 1], INT32_MAX)};
}

enum class Padding : uint8_t { kNone, kSame, kValid, kExplicit };

Padding ReadPadding(Layer& layer) {
  const std::string_view text = layer.String("padding");
  if (text.empty()) return Padding::kNone;
  if (text == "SAME") return Padding::kSame;
  if (text == "VALID") return Padding::kValid;
  if (text == "EXPLICIT" && layer.Since({4, 5, 3}) && !layer.op().starts_with("AvgPool")) {
    layer.NeedAttrs({"explicit_paddings"});
    if (layer.IntList("explicit_paddings").size() != 8)
      layer.RefuseAttr("attr-value", "explicit_paddings", "\"explicit_paddings\" needs 8 ints");
    return Padding::kExplicit;
  }
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (upper == "SAME" || upper == "VALID")
    layer.RefuseAttr("attr-value", "padding", "OpenCV takes padding in upper case only", upper);
  layer.RefuseAttr("attr-value", "padding",
                   fmt::format("OpenCV's {} has no padding {}; it takes SAME and VALID", layer.op(),
                               Quoted(text)));
}

// `window` is 0 if it is unknown.
Dim Slide(const Dim& size, int64_t window, int64_t stride, Padding padding) {
  if (padding == Padding::kSame) window = 1;
  if (window <= 0 || padding == Padding::kExplicit) return {};
  // Without a padding mode, OpenCV rounds towards zero, so an image may be a little too small.
  if (padding == Padding::kNone)
    return size.Map([&](int64_t value) { return (value - window) / stride + 1; });
  return size.Map([&](int64_t value) { return (value - window + stride) / stride; });
}

const Weight* ReadKernel(Layer& layer, size_t index) {
  const Weight* kernel = layer.FloatTensor(index, "its kernel");
  if (kernel == nullptr) return nullptr;
  layer.Require(kernel->dims.size() == 4 || kernel->dims.size() == 5, {index}, [&] {
    return fmt::format("{} needs a kernel of rank 4, [height, width, in, out], but {} is {}",
                       layer.op(), layer.Name(index), DimsText(kernel->dims));
  });
  if (std::ranges::any_of(kernel->dims, [](int64_t size) { return size <= 0; }))
    throw Layer::Stop();
  return kernel;
}

// Returns the convolution that a Pad or a SpaceToBatchND becomes a part of, or null.
const Node* PaddedConvolution(Layer& layer) {
  std::vector<const Node*> users = layer.Users("Conv2D");
  if (users.empty()) users = layer.Users("DepthwiseConv2dNative");
  if (users.size() > 1) {
    layer.Refuse(
        {.code = "input-count",
         .message = fmt::format("OpenCV merges a {} into the convolution that reads it, "
                                "but {} and {} both do; give each a copy",
                                layer.op(), Quoted(users[0]->name()), Quoted(users[1]->name()))});
  }
  return users.empty() ? nullptr : users.front();
}

Dim Padded(const Dim& size, int64_t padding) {
  return size.Map([&](int64_t value) { return value + padding; });
}

}  // namespace

void ImportConvolution(Layer& layer) {
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and a kernel");
  if (layer.layout() == Layout::kUnknown) layer.layout() = Layout::kNhwc;
  const std::optional<HeightAndWidth> strides = ReadWindow(layer, "strides");
  // A Pad that is merged into the convolution replaces its own padding.
  const Imported* pad = nullptr;
  for (const Operand& operand : layer.result().operands) {
    if (operand.producer() == nullptr) continue;
    const Imported& made = layer.importer().Of(*operand.producer());
    if (made.padded_convolution == &layer.node()) pad = &made;
    if (made.has_fault && IsOneOf(operand.producer()->op(), {"Pad", "SpaceToBatchND"}))
      throw Layer::Stop();
  }
  const Padding padding = pad != nullptr ? Padding::kNone : ReadPadding(layer);
  const size_t index = layer.OnlyConstant("its kernel");
  const size_t data = pad != nullptr && index == 0 ? 1 : 0;
  const Blob input = layer.Data(data);
  const Weight* kernel = ReadKernel(layer, index);
  const bool is_depthwise = layer.op() == "DepthwiseConv2dNative";
  if (is_depthwise && layer.Bool("loc_pred_transposed")) {
    layer.RefuseAttr("attr-value", "loc_pred_transposed",
                     "a depthwise convolution cannot have \"loc_pred_transposed\"");
  }
  if (std::ranges::any_of(layer.IntList("dilations"), [](int64_t rate) { return rate != 1; })) {
    layer.Warn({.code = "attr-value",
                .attr = "dilations",
                .message = "OpenCV ignores \"dilations\", and computes a plain convolution; put it "
                           "between a SpaceToBatchND and a BatchToSpaceND instead"});
  }
  if (!strides || (kernel != nullptr ? kernel->dims.size() == 5 : layer.op() == "Conv3D"))
    return layer.SetOutput({});

  Blob blob = layer.Image(data);
  HeightAndWidth window{0, 0};
  if (kernel != nullptr) {
    const std::vector<int64_t>& dims = kernel->dims;
    const int64_t per_group = is_depthwise ? 1 : dims[2];
    const int64_t filters = is_depthwise ? dims[2] * dims[3] : dims[3];
    // OpenCV takes any multiple of the kernel's channels for that many groups.
    const auto fits = [&](int64_t channels) {
      return channels % per_group == 0 && filters % (channels / per_group) == 0;
    };
    const auto message = [&] {
      return fmt::format("the kernel {} is {}, so it takes {}, but {} has {}{}", layer.Name(index),
                         DimsText(dims), Counted(dims[2], "channel"), layer.Name(data),
                         blob.dims[1].example(),
                         layer.operand(data).producer()->op() == "Reshape" && !input.is_image
                             ? ", because OpenCV takes axis 1 of this Reshape for the channels"
                             : "");
    };
    layer.Require(blob.dims[1].Satisfies(fits), {index, data}, message);
    window = {(dims[0] - 1) * (pad != nullptr ? pad->dilation_height : 1) + 1,
              (dims[1] - 1) * (pad != nullptr ? pad->dilation_width : 1) + 1};
    blob.dims[1] = filters;
  } else {
    blob.dims[1] = {};
  }
  if (pad != nullptr && pad->dilation_height * pad->dilation_width <= 0) window = {0, 0};
  for (size_t i = 0; i < 2; ++i)
    blob.dims[2 + i] = Slide(blob.dims[2 + i], window.at(i), strides->at(i), padding);
  layer.SetOutput(std::move(blob));
}

void ImportDeconvolution(Layer& layer) {
  layer.NeedInputs(3, 3, "the output's shape, a kernel and the data");
  layer.NeedAttrs({"strides", "padding"});
  const std::optional<HeightAndWidth> strides = ReadWindow(layer, "strides");
  const Padding padding = ReadPadding(layer);
  const std::optional<std::vector<int64_t>> shape = layer.Integers(0, "the output's shape");
  const Weight* kernel = ReadKernel(layer, 1);
  const Blob input = layer.Image(2);
  Blob blob{.dims = {input.dims[0], {}, {}, {}}, .is_image = input.is_image};
  if (kernel == nullptr || kernel->dims.size() != 4) return layer.SetOutput(std::move(blob));
  const std::vector<int64_t>& dims = kernel->dims;
  layer.Require(input.dims[1].Satisfies([&](int64_t size) { return size == dims[3]; }), {1, 2},
                [&] {
                  return fmt::format("the kernel {} is {}, so it takes {}, but {} has {}",
                                     layer.Name(1), DimsText(dims), Counted(dims[3], "channel"),
                                     layer.Name(2), input.dims[1].example());
                });
  blob.dims[1] = dims[2];
  if (strides && shape && shape->size() == 4 && input.is_image && padding != Padding::kExplicit) {
    // The output's shape only says what to add to the size that follows from the input.
    for (size_t i = 0; i < 2; ++i) {
      const int64_t stride = strides->at(i);
      const int64_t window = padding == Padding::kSame ? 1 : dims[i];
      const int64_t extra = padding == Padding::kNone ? 0 : ((*shape)[1 + i] - window) % stride;
      blob.dims[2 + i] =
          input.dims[2 + i].Map([&](int64_t size) { return (size - 1) * stride + window + extra; });
    }
  }
  layer.SetOutput(std::move(blob));
}

void ImportPooling(Layer& layer) {
  layer.NeedInputs(1, 1, "the data");
  const std::optional<HeightAndWidth> window = ReadWindow(layer, "ksize");
  const std::optional<HeightAndWidth> strides = ReadWindow(layer, "strides");
  const Padding padding = ReadPadding(layer);
  const Blob input = layer.Data(0);
  if (!window || !strides || input.rank() == 3 || input.rank() == 5) return;
  if (input.dims.empty() && !input.is_input && layer.op().ends_with("3D")) return;
  Blob blob = layer.Image(0);
  for (size_t i = 0; i < 2; ++i) {
    // The releases differ in how they round a size that has no padding mode.
    const bool is_certain = padding != Padding::kNone || strides->at(i) == 1;
    blob.dims[2 + i] =
        is_certain ? Slide(blob.dims[2 + i], window->at(i), strides->at(i), padding) : Dim();
  }
  // A MaxPool's second output has the indices.
  layer.SetOutput(std::move(blob), layer.op().starts_with("Max") ? 2 : 1);
}

void ImportPad(Layer& layer) {
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and paddings");
  Blob blob = layer.Data(0);
  const std::optional<std::vector<int64_t>> found = layer.Integers(1, "its paddings");
  if (!found) {
    // Whether the Pad is merged depends on its values, so its convolution cannot be checked.
    layer.result().has_fault = layer.op() == "Pad";
    return;
  }
  const std::vector<int64_t>& paddings = *found;
  if (blob.is_input && paddings.size() == 8) blob = layer.Image(0);
  blob.is_input = false;
  layer.Require(
      paddings.size() % 2 == 0 && (blob.dims.empty() || paddings.size() <= 2 * blob.dims.size()),
      {1, 0}, [&] {
        return fmt::format("{} needs two paddings for each dimension, but {} has {}", layer.op(),
                           layer.Name(1), paddings.size());
      });
  const bool is_merged = layer.op() == "Pad" && paddings.size() == 8 &&
                         paddings[2] == paddings[3] && paddings[4] == paddings[5] &&
                         (layer.result().padded_convolution = PaddedConvolution(layer)) != nullptr;
  constexpr std::array<size_t, 4> kNchwAxes{0, 2, 3, 1};
  for (size_t i = 0; i < paddings.size() / 2 && !blob.dims.empty(); ++i) {
    const size_t axis = paddings.size() == 8 ? kNchwAxes.at(i) : i;
    if (!is_merged || axis >= 2)
      blob.dims[axis] = Padded(blob.dims[axis], paddings[2 * i] + paddings[2 * i + 1]);
  }
  layer.SetOutput(std::move(blob));
}

void ImportSpaceToBatch(Layer& layer) {
  layer.NeedInputs(3, 3, "the data, a block shape and paddings");
  Blob blob = layer.Image(0);
  const std::optional<std::vector<int64_t>> block = layer.Integers(1, "its block shape");
  const std::optional<std::vector<int64_t>> paddings = layer.Integers(2, "its paddings");
  layer.Require(!block || block->size() == 2, {1}, [&] {
    return fmt::format("the block shape {} needs 2 values, but has {}", layer.Name(1),
                       block->size());
  });
  Imported& result = layer.result();
  result.padded_convolution = PaddedConvolution(layer);
  if (result.padded_convolution == nullptr) {
    layer.Refuse({.code = "unknown-op",
                  .message = "OpenCV takes a SpaceToBatchND only right before a convolution"});
  }
  result.dilation_height = block ? (*block)[0] : 0;
  result.dilation_width = block ? (*block)[1] : 0;
  // OpenCV uses the leading padding on both sides.
  for (size_t i = 0; i < 2; ++i) {
    blob.dims[2 + i] = paddings && paddings->size() == 4
                           ? Padded(blob.dims[2 + i], 2 * (*paddings)[2 * i])
                           : Dim();
  }
  layer.SetOutput(std::move(blob));
}

void ImportResize(Layer& layer) {
  layer.NeedInputs(2, 3, "the data, and a size or two factors");
  Blob blob = layer.Image(0);
  if (layer.size() == 2) {
    const std::optional<std::vector<int64_t>> size = layer.Integers(1, "its size");
    layer.Require(!size || size->size() == 2, {1}, [&] {
      return fmt::format("the size {} needs 2 values, but has {}", layer.Name(1), size->size());
    });
    for (size_t i = 0; i < 2; ++i) blob.dims[2 + i] = size ? Dim((*size)[i]) : Dim();
  } else {
    for (size_t i = 0; i < 2; ++i) {
      const Weight* factor = layer.Constant(1 + i, "a factor");
      const bool is_known = factor != nullptr && !factor->integers.empty();
      blob.dims[2 + i] = is_known ? blob.dims[2 + i] * factor->integers.front() : Dim();
    }
  }
  layer.SetOutput(std::move(blob));
}

}  // namespace graphdef::opencv
