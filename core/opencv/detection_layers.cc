// The layers of object detectors, which TensorFlow does not have or reads differently.
#include <algorithm>
#include <cmath>

#include "core/graph/node_syntax.h"
#include "core/opencv/layer.h"
#include "core/opencv/layers.h"
#include "core/text/quote.h"

namespace graphdef::opencv {
namespace {

// Returns the values of a tensor attr, none if it is absent, and nullopt if they cannot be read.
std::optional<std::vector<double>> TensorValues(Layer& layer, const NodeSyntax& syntax,
                                                std::string_view name) {
  constexpr uint32_t kMostValues = 1024;
  if (layer.Attr(name) == nullptr) return std::vector<double>();
  const Tensor* tensor = layer.node().type->TensorAttr(name);
  if (tensor == nullptr) {
    layer.RefuseAttr("attr-type", name,
                     fmt::format("OpenCV's PriorBox takes \"{}\" as a tensor of floats", name));
  }
  if (tensor->dtype != DataType::kFloat || tensor->content_size > 0 ||
      tensor->value_count > kMostValues) {
    return std::nullopt;
  }
  if (tensor->value_count == 0)
    layer.RefuseAttr("attr-value", name, fmt::format("the tensor \"{}\" has no values", name));
  std::vector<double> values;
  for (const Number& number : syntax.attr(name).Child("value").Child("tensor").Numbers("float_val"))
    values.push_back(number.real);
  return values;
}

Dim CountBoxesOfSides(Layer& layer, const NodeSyntax& syntax) {
  for (const std::string_view name : {"min_size", "max_size", "aspect_ratio"}) {
    if (layer.Attr(name) == nullptr) continue;
    layer.RefuseAttr(
        "attr-value", name,
        fmt::format(R"(PriorBox takes "width" and "height", or "{}", but not both)", name));
  }
  layer.NeedAttrs({"width", "height"});
  const auto widths = TensorValues(layer, syntax, "width");
  const auto heights = TensorValues(layer, syntax, "height");
  if (!widths || !heights) return {};
  if (widths->size() != heights->size()) {
    layer.RefuseAttr("attr-value", "height",
                     fmt::format("PriorBox has {}, but {}", Counted(widths->size(), "width"),
                                 Counted(heights->size(), "height")));
  }
  return std::ssize(*widths);
}

Dim CountBoxesOfRatios(Layer& layer, const NodeSyntax& syntax) {
  if (layer.Int("min_size") <= 0)
    layer.RefuseAttr("attr-value", "min_size", "\"min_size\" must be an int above 0");
  const bool has_max_size = layer.Attr("max_size") != nullptr;
  if (has_max_size && layer.Int("max_size") <= layer.Int("min_size"))
    layer.RefuseAttr("attr-value", "max_size", R"("max_size" must be an int above "min_size")");
  const auto written = TensorValues(layer, syntax, "aspect_ratio");
  if (!written) return {};
  std::vector<double> ratios{1};
  for (const double ratio : *written) {
    if (std::ranges::any_of(ratios, [&](double seen) { return std::abs(ratio - seen) < 1e-6; }))
      continue;
    ratios.push_back(ratio);
    if (layer.Attr("flip") == nullptr || layer.Bool("flip")) ratios.push_back(1 / ratio);
  }
  return std::ssize(ratios) + (has_max_size ? 1 : 0);
}

// Returns a parameter that OpenCV converts from any scalar, or nullopt if it is a string.
std::optional<double> ScalarParameter(Layer& layer, std::string_view name, bool is_whole) {
  const AttrValue& value = *layer.Attr(name);
  if (!value.is_list) {
    if (value.kind == AttrKind::kString) return std::nullopt;
    if (value.kind == AttrKind::kBool) return value.bools()[0] ? 1 : 0;
    if (value.kind == AttrKind::kInt) return static_cast<double>(value.ints()[0]);
    if (value.kind == AttrKind::kFloat &&
        (!is_whole || std::trunc(value.floats()[0]) == value.floats()[0])) {
      return value.floats()[0];
    }
  }
  layer.RefuseAttr("attr-type", name,
                   fmt::format("\"{}\" must be one {}number", name, is_whole ? "whole " : ""));
}

}  // namespace

void ImportPriorBox(Layer& layer) {
  layer.NeedInputs(2, layer.Since({4, 5, 1}) ? 2 : Layer::kAnyNumber,
                   "a feature map and the image");
  layer.layout() = Layout::kUnknown;
  const bool has_sides = layer.Attr("width") != nullptr || layer.Attr("height") != nullptr;
  if (has_sides) {
    layer.NeedAttrs({"variance"});
  } else {
    layer.NeedAttrs({"variance", "min_size"});
  }
  const NodeSyntax syntax(layer.node());
  if (const auto variance = TensorValues(layer, syntax, "variance");
      variance &&
      ((variance->size() != 1 && variance->size() != 4) || std::ranges::min(*variance) <= 0)) {
    layer.RefuseAttr("attr-value", "variance", "\"variance\" needs 1 or 4 values, all above 0");
  }
  if (layer.Attr("step") != nullptr &&
      (layer.Attr("step")->is_list || layer.Attr("step")->floats().empty() ||
       layer.Attr("step")->floats()[0] <= 0)) {
    layer.RefuseAttr("attr-value", "step", "\"step\" must be a float above 0");
  }
  const Dim boxes =
      has_sides ? CountBoxesOfSides(layer, syntax) : CountBoxesOfRatios(layer, syntax);
  const Blob map = layer.Image(0);
  layer.Image(1);
  layer.SetOutput({.dims = {1, 2, map.dims[2] * map.dims[3] * boxes * 4}});
}

void ImportDetectionOutput(Layer& layer) {
  layer.NeedAttrs({"num_classes", "share_location", "background_label_id", "nms_threshold",
                   "keep_top_k", "code_type"});
  const std::optional<double> classes = ScalarParameter(layer, "num_classes", true);
  const std::optional<double> shares = ScalarParameter(layer, "share_location", true);
  ScalarParameter(layer, "background_label_id", true);
  if (ScalarParameter(layer, "nms_threshold", false).value_or(1) <= 0)
    layer.RefuseAttr("attr-value", "nms_threshold", "\"nms_threshold\" must be above 0");
  if (ScalarParameter(layer, "keep_top_k", true) == 0)
    layer.RefuseAttr("attr-value", "keep_top_k", "\"keep_top_k\" cannot be 0; -1 keeps all boxes");
  if (!layer.node().type->String("code_type"))
    layer.RefuseAttr("attr-type", "code_type", "\"code_type\" must be one string");
  if (classes && !(*classes >= 1 && *classes <= INT32_MAX))
    layer.RefuseAttr("attr-value", "num_classes", "\"num_classes\" must be at least 1");

  layer.NeedInputs(3, Layer::kAnyNumber, "boxes, scores and priors");
  const std::vector<Blob> inputs{layer.Data(0), layer.Data(1), layer.Data(2)};
  for (size_t i = 3; i < layer.size(); ++i) {
    if (!layer.operand(i).is_constant()) layer.Data(i);
  }
  layer.Require(inputs[2].dims.empty() || inputs[2].rank() >= 3, {2}, [&] {
    return fmt::format(
        "DetectionOutput takes boxes, scores and then priors of rank 3, but {} is {}",
        layer.Name(2), layer.Describe(inputs[2]));
  });
  if (inputs[0].rank() > 0 && inputs[1].rank() > 0) {
    layer.Require(Compare(inputs[0].dims[0], inputs[1].dims[0]), {1, 0}, [&] {
      return fmt::format(
          "DetectionOutput needs boxes and scores of one batch, but {} is {} and {} "
          "is {}",
          layer.Name(0), layer.Describe(inputs[0]), layer.Name(1), layer.Describe(inputs[1]));
    });
  }
  if (inputs[2].rank() >= 3 && classes && shares) {
    const Dim priors = inputs[2].dims[2].Map([](int64_t size) { return size / 4; });
    const auto count = static_cast<int64_t>(*classes);
    for (size_t i = 0; i < 2; ++i) {
      if (inputs[i].rank() < 2) continue;
      const int64_t each = i == 1 ? count : *shares != 0 ? 4 : 4 * count;
      const Dim given = Product(std::span(inputs[i].dims).subspan(1));
      layer.Require(Compare(given, priors * each), {i, 2}, [&] {
        return fmt::format("DetectionOutput needs {} for each of {} priors, but {} has {}",
                           Counted(each, i == 1 ? "score" : "box value"), layer.Number(priors),
                           layer.Name(i), layer.Number(given));
      });
    }
  }
  layer.SetOutput({.dims = {1, 1, {}, 7}});
}

void ImportCropAndResize(Layer& layer) {
  layer.NeedInputs(3, 3, "the data, boxes and a size");
  Blob blob = layer.Image(0);
  layer.Data(1);
  const std::optional<std::vector<int64_t>> size = layer.Integers(2, "its size");
  layer.Require(!size || size->size() == 2, {2}, [&] {
    return fmt::format("the size {} needs 2 values, but has {}", layer.Name(2), size->size());
  });
  blob.dims[0] = {};
  for (size_t i = 0; i < 2; ++i) blob.dims[2 + i] = size ? Dim((*size)[i]) : Dim();
  layer.SetOutput(std::move(blob));
}

}  // namespace graphdef::opencv
