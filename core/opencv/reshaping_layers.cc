// The layers that rearrange, join or cut blobs.
#include <algorithm>

#include "core/opencv/layer.h"
#include "core/opencv/layers.h"
#include "core/text/quote.h"

namespace graphdef::opencv {
namespace {

std::string ValuesText(std::span<const int64_t> values) {
  std::vector<std::string> texts;
  for (const int64_t value : values) texts.push_back(fmt::format("{}", value));
  return "[" + Joined(texts) + "]";
}

// Returns the first input in the order in which OpenCV reshapes it. If it takes the input for NHWC,
// it moves the channels back to the end, which needs rank 4.
Blob ChannelsLast(Layer& layer) {
  Blob blob = layer.Data(0);
  if (layer.importer().LayoutOf(layer.operand(0)) != Layout::kNhwc) return {.dims = blob.dims};
  if (blob.dims.empty()) blob = layer.Image(0);
  layer.Require(blob.rank() == 4, {0}, [&] {
    return fmt::format(
        "OpenCV takes {} for NHWC, from a \"data_format\" before or after it, but it "
        "is {}",
        layer.Name(0), layer.Describe(blob));
  });
  blob.is_image = true;
  return {.dims = blob.InTensorFlowOrder()};
}

// In `shape`, 0 copies the input's dimension and -1 takes what is left.
std::vector<Dim> Reshaped(Layer& layer, const Blob& input, const std::vector<int64_t>& shape) {
  layer.Require(std::ranges::min(shape) >= -1 && std::ranges::count(shape, -1) <= 1, {1}, [&] {
    return fmt::format("the shape {} may have one -1, and no size below that", ValuesText(shape));
  });
  std::vector<Dim> dims(shape.begin(), shape.end());
  if (input.dims.empty()) return dims;
  const auto message = [&] {
    return fmt::format("{} is {}, which cannot be reshaped to {}", layer.Name(0),
                       layer.Describe(input), ValuesText(shape));
  };
  if (std::ranges::min(shape) > 0) {
    // OpenCV applies a shape without 0 and -1 to any trailing dimensions with that many elements.
    Fit fit = Fit::kNever;
    bool may_keep_dims = false;
    for (size_t first = 0; first < input.dims.size(); ++first) {
      const Fit part = Compare(Product(std::span(input.dims).subspan(first)), Product(dims));
      fit = std::min(fit, part);
      may_keep_dims |= first > 1 && part != Fit::kNever;
    }
    layer.Require(fit, {1, 0}, message);
    return may_keep_dims ? std::vector<Dim>() : dims;
  }
  // The dimensions that are copied are left out of both counts.
  Dim given = 1;
  Dim wanted = 1;
  for (size_t i = 0; i < std::max(shape.size(), input.dims.size()); ++i) {
    if (i < shape.size() && shape[i] == 0) {
      layer.Require(i < input.dims.size(), {1, 0}, message);
      dims[i] = input.dims[i];
      continue;
    }
    if (i < input.dims.size()) given = given * input.dims[i];
    if (i < shape.size() && shape[i] > 0) wanted = wanted * shape[i];
  }
  const auto open = std::ranges::find(shape, -1);
  if (open == shape.end()) {
    layer.Require(Compare(given, wanted), {1, 0}, message);
    return dims;
  }
  if (given.is_known() && !given.varies() && wanted.is_known())
    layer.Require(given.example() % wanted.example() == 0, {1, 0}, message);
  dims[open - shape.begin()] =
      Dim::Combine(given, wanted, [](int64_t a, int64_t b) { return a % b == 0 ? a / b : 0; });
  return dims;
}

using IndexedBlob = std::pair<size_t, Blob>;  // An input's index, and its blob.

std::string ConcatMessage(Layer& layer, const IndexedBlob& a, const IndexedBlob& b) {
  return fmt::format("{} needs inputs that differ only along its axis, but {} is {} and {} is {}",
                     layer.op(), layer.Name(a.first), layer.Describe(a.second), layer.Name(b.first),
                     layer.Describe(b.second));
}

}  // namespace

void ImportReshape(Layer& layer) {
  if (layer.size() == 1 && layer.operand(0).producer() != nullptr && layer.Since({4, 9})) {
    // OpenCV reads past the end of the inputs, and some builds find the first one again there.
    return layer.Warn(
        {.code = "input-count",
         .message = "this Reshape has no shape, so OpenCV crashes or leaves the data as it is"});
  }
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and a shape");
  Layout layout = layer.importer().LayoutOf(layer.operand(0));
  layer.Data(0);
  if (!layer.operand(1).is_constant()) {
    // The second input lends its shape.
    layer.layout() = layout;
    return layer.SetOutput(layer.Data(1));
  }
  const std::optional<std::vector<int64_t>> shape = layer.Integers(1, "its shape");
  layer.layout() = Layout::kUnknown;
  // The releases differ in how they order these shapes.
  if (!shape || (shape->size() == 1 && layout == Layout::kNhwc)) return;
  // OpenCV moves the channels in the shape itself if each of its first two sizes is 1 or -1.
  const auto is_unit = [&](size_t i) { return (*shape)[i] == 1 || (*shape)[i] == -1; };
  if (shape->size() == 4 && is_unit(0) && is_unit(1)) {
    if ((*shape)[1] == 1 && (*shape)[2] == 1 && layer.Since({4, 5, 1}))
      layer.SetOutput({.dims = {(*shape)[0], (*shape)[3], 1, 1}, .is_image = true});
    return;
  }
  Blob blob{.dims = Reshaped(layer, ChannelsLast(layer), *shape)};
  if (layout == Layout::kNhwc && shape->size() < 4) layout = Layout::kNchw;
  if (shape->size() == 4 && layout != Layout::kNchw && layout != Layout::kNdhwc) {
    // OpenCV adds a layer that moves the channels to axis 1, but later releases connect the readers
    // to it only if the input is an image.
    const bool is_old = !layer.Since({4, 5, 1});
    blob.is_image =
        is_old || layer.result().users.empty() || (layout == Layout::kNhwc && layer.Since({4, 7}));
    if (blob.is_image && blob.rank() == 4)
      std::rotate(blob.dims.begin() + 1, blob.dims.begin() + 3, blob.dims.end());
    if (!is_old || layout != Layout::kNhwc) layout = Layout::kNchw;
  }
  layer.layout() = shape->size() == 2 ? Layout::kPlanar : layout;
  layer.SetOutput(std::move(blob));
}

void ImportFlatten(Layer& layer) {
  layer.NeedInputs(1, Layer::kAnyNumber, "the data");
  layer.layout() = Layout::kPlanar;
  int64_t first = 1;
  int64_t last = -1;
  if (layer.op() == "Squeeze") {
    layer.NeedAttrs({"squeeze_dims"});
    const std::span<const int64_t> written = layer.IntList("squeeze_dims");
    std::vector<int64_t> axes(written.begin(), written.end());
    if (axes.empty()) {
      layer.RefuseAttr("attr-type", "squeeze_dims",
                       "OpenCV takes \"squeeze_dims\" as a list of one or more ints");
    }
    std::ranges::sort(axes);
    if (std::ranges::adjacent_find(
            axes, [](int64_t a, int64_t b) { return a == b || a + 1 != b; }) != axes.end()) {
      layer.RefuseAttr("attr-value", "squeeze_dims",
                       "OpenCV squeezes only axes that are next to each other");
    }
    // OpenCV squeezes by flattening the axes into the one before them.
    first = std::max<int64_t>(axes.front(), INT32_MIN) - 1;
    last = axes.back();
    if (first == -1 && last == 0) std::tie(first, last) = std::pair(0, 1);
  }
  const Blob input = ChannelsLast(layer);
  if (input.dims.empty())
    return layer.SetOutput({.dims = std::vector<Dim>(layer.op() == "Flatten" ? 2 : 0)});
  if (first < 0) first += input.rank();
  if (last < 0) last += input.rank();
  if (first < 0 || first > last || last >= input.rank()) {
    layer.Require(layer.op() == "Flatten" || layer.Since({5}), {0}, [&] {
      return fmt::format("{} is {}, so OpenCV cannot squeeze the axes {}", layer.Name(0),
                         layer.Describe(input), ValuesText(layer.IntList("squeeze_dims")));
    });
    return;
  }
  Blob blob{.dims = {input.dims.begin(), input.dims.begin() + first}};
  blob.dims.push_back(Product(std::span(input.dims).subspan(first, last - first + 1)));
  blob.dims.insert(blob.dims.end(), input.dims.begin() + last + 1, input.dims.end());
  layer.SetOutput(std::move(blob));
}

void ImportTranspose(Layer& layer) {
  layer.NeedInputs(2, Layer::kAnyNumber, "the data and a permutation");
  Blob blob = layer.Data(0);
  const std::optional<std::vector<int64_t>> order = layer.Integers(1, "its permutation");
  const Layout from = layer.importer().LayoutOf(layer.operand(0));
  if (!order || order->size() != 4) {
    layer.layout() = Layout::kUnknown;
    layer.Require(!order || blob.dims.empty() || blob.dims.size() == order->size(), {1, 0}, [&] {
      return fmt::format("{} is {}, which does not fit the permutation {}", layer.Name(0),
                         layer.Describe(blob), ValuesText(*order));
    });
    return;
  }
  using Order = std::vector<int64_t>;
  if (from != Layout::kNhwc && from != Layout::kNchw) return;
  // OpenCV's blob stays NCHW, so a change of layout costs nothing.
  if (*order == Order{0, 1, 2, 3}) {
    layer.layout() = from;
  } else if (*order == (from == Layout::kNhwc ? Order{0, 3, 1, 2} : Order{0, 2, 3, 1})) {
    blob.is_image = from != Layout::kNhwc;
    layer.layout() = blob.is_image ? Layout::kNhwc : Layout::kNchw;
  } else {
    layer.Require(from == Layout::kNhwc && *order == Order{0, 3, 2, 1}, {1}, [&] {
      return fmt::format("OpenCV transposes an image only between NHWC and NCHW, and not by {}",
                         ValuesText(*order));
    });
    layer.layout() = Layout::kNchw;
    return;
  }
  layer.SetOutput(std::move(blob));
}

void ImportConcat(Layer& layer) {
  const bool axis_leads = layer.op() == "Concat";
  layer.NeedInputs(2, Layer::kAnyNumber,
                   axis_leads ? "an axis and the data" : "the data and an axis");
  const size_t axis_index = axis_leads ? 0 : layer.size() - 1;
  layer.Constant(axis_index, "its axis");
  std::vector<IndexedBlob> inputs;
  for (size_t i = 0; i < layer.size(); ++i) {
    if (i == axis_index) continue;
    if (layer.operand(i).is_constant()) layer.FloatTensor(i, "its data");
    inputs.emplace_back(i, layer.operand(i).is_constant() ? Blob() : layer.Data(i));
  }
  const auto& [first, model] = inputs.front();
  const std::optional<int64_t> axis = layer.Axis(axis_index, model);
  for (const auto& input : inputs) {
    const Blob& other = input.second;
    layer.Require(other.rank() == model.rank() || other.dims.empty() || model.dims.empty() ||
                      !layer.Since({4, 4}),
                  {input.first, first},
                  [&] { return ConcatMessage(layer, inputs.front(), input); });
  }
  if (!axis || std::ranges::any_of(inputs, [&](const auto& input) {
        return input.second.dims.empty() || input.second.rank() != inputs.front().second.rank();
      })) {
    return layer.SetOutput({});
  }
  Blob blob{.dims = model.dims, .is_image = model.is_image};
  for (size_t k = 1; k < inputs.size(); ++k) {
    const Blob& other = inputs[k].second;
    Fit fit = Fit::kPossible;
    for (int64_t i = 0; i < blob.rank(); ++i) {
      if (i != *axis) fit = std::max(fit, Compare(blob.dims[i], other.dims[i]));
    }
    layer.Require(fit, {inputs[k].first, first},
                  [&] { return ConcatMessage(layer, inputs.front(), inputs[k]); });
    blob.dims[*axis] = blob.dims[*axis] + other.dims[*axis];
  }
  layer.SetOutput(std::move(blob));
}

void ImportSplit(Layer& layer) {
  layer.NeedInputs(2, 2, "an axis and the data");
  layer.Constant(0, "its axis");
  Blob blob = layer.Data(1);
  blob.is_input = false;
  const std::optional<int64_t> axis = layer.Axis(0, blob);
  // Without a count, OpenCV makes as many parts as are read.
  const int64_t parts = std::max<int64_t>(layer.Int("num_split"), 0);
  if (!axis || blob.dims.empty()) return layer.SetOutput({}, parts);
  Dim& dim = blob.dims[*axis];
  if (parts > 0 && !dim.varies()) {
    layer.Require(dim.Satisfies([&](int64_t size) { return size % parts == 0; }), {1}, [&] {
      return fmt::format("{} has the size {} along the axis, which {} parts do not divide",
                         layer.Name(1), dim.example(), parts);
    });
  }
  dim = dim.Map([&](int64_t size) { return parts > 0 && size % parts == 0 ? size / parts : 0; });
  layer.SetOutput(std::move(blob), parts);
}

void ImportSlice(Layer& layer) {
  const bool is_strided = layer.op() == "StridedSlice";
  if (is_strided) {
    layer.NeedInputs(4, 4, "the data, begins, ends and strides");
    layer.NeedAttrs({"end_mask"});
  } else {
    layer.NeedInputs(3, 3, "the data, begins and sizes");
  }
  Blob blob = layer.Data(0);
  std::optional<std::vector<int64_t>> begins = layer.Integers(1, "its begins");
  std::optional<std::vector<int64_t>> limits =
      layer.Integers(2, is_strided ? "its ends" : "its sizes");
  if (is_strided) {
    const std::optional<std::vector<int64_t>> strides = layer.Integers(3, "its strides");
    layer.Require(!strides || std::ranges::count(*strides, 1) == std::ssize(*strides), {3}, [&] {
      return fmt::format("OpenCV slices only with strides of 1, but {} is {}", layer.Name(3),
                         ValuesText(*strides));
    });
  }
  if (!begins || !limits) return layer.SetOutput({.dims = std::vector<Dim>(blob.dims.size())});
  layer.Require(begins->size() == limits->size(), {2, 1}, [&] {
    return fmt::format("{} has {}, but {} has {}", layer.Name(1), Counted(begins->size(), "value"),
                       layer.Name(2), limits->size());
  });
  for (size_t i = 0; i < begins->size() && is_strided; ++i) {
    const bool is_masked = i < 32 && (layer.Int("end_mask") >> i & 1) != 0;
    layer.Require(is_masked || (*limits)[i] < 0 || (*limits)[i] > (*begins)[i], {2}, [&] {
      return fmt::format("the slice from {} to {} is empty along axis {}", ValuesText(*begins),
                         ValuesText(*limits), i);
    });
  }
  if (blob.dims.empty()) return layer.SetOutput({});
  layer.Require(begins->size() <= blob.dims.size(), {1, 0}, [&] {
    return fmt::format("{} has {}, but {} is {}", layer.Name(1), Counted(begins->size(), "value"),
                       layer.Name(0), layer.Describe(blob));
  });
  const bool is_nhwc = begins->size() == 4 && layer.layout() == Layout::kNhwc;
  for (size_t i = 0; i < begins->size(); ++i) {
    const int64_t begin = (*begins)[i];
    const bool to_end =
        is_strided ? i < 32 && (layer.Int("end_mask") >> i & 1) != 0 : (*limits)[i] == -1;
    const int64_t end = is_strided ? (*limits)[i] : begin + (*limits)[i];
    Dim& dim = blob.dims[is_nhwc && i > 0 ? i % 3 + 1 : i];
    dim = dim.Map([&](int64_t size) {
      return begin < 0 ? 0 : (to_end ? size : std::min(end, size)) - begin;
    });
  }
  layer.SetOutput({.dims = std::move(blob.dims), .is_image = blob.is_image});
}

void ImportPack(Layer& layer) {
  layer.NeedInputs(1, Layer::kAnyNumber, "the data");
  layer.NeedAttrs({"axis", "N"});
  if (layer.Int("axis") != 0) layer.RefuseAttr("attr-value", "axis", "OpenCV packs only on axis 0");
  const auto count = static_cast<size_t>(std::max<int64_t>(layer.Int("N"), 0));
  layer.NeedInputs(count, count, "as \"N\" says");
  for (size_t i = 0; i < count; ++i) layer.Data(i);
}

}  // namespace graphdef::opencv
