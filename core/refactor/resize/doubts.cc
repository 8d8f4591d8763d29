#include "core/refactor/resize/doubts.h"

#include <fmt/core.h>

#include <algorithm>

namespace graphdef::refactor::resize {
namespace {

std::span<const int64_t> IntsAttr(const NodeType& type, std::string_view name) {
  const AttrValue* value = type.Find(name);
  return value != nullptr ? value->ints() : std::span<const int64_t>();
}

// `axis` of the node's first input had `size`, and has another now.
std::string DoubtAboutAxis(const NodeType& type, int64_t axis, int64_t size) {
  const std::string_view op = type.op_name;
  const std::span<const int64_t> window = IntsAttr(type, "ksize");
  if (size > 1 && axis < std::ssize(window) && window[axis] == size) {
    return fmt::format("pooled over all {} positions of axis {}, and its ksize still says so", size,
                       axis);
  }
  if (op.starts_with("Resize") && (axis == 1 || axis == 2)) return "still resizes to a fixed size";
  if (op == "Squeeze" && size == 1 && IntsAttr(type, "squeeze_dims").empty()) {
    return fmt::format("has no squeeze_dims, so it removes axis {} only when that has size 1",
                       axis);
  }
  constexpr int64_t kMaskBits = 32;
  if (size == 1 && axis < kMaskBits &&
      (type.Int("shrink_axis_mask").value_or(0) >> axis & 1) != 0) {
    return fmt::format("took the only element of axis {}, and drops any others", axis);
  }
  return "";
}

// Finds a Split or a Gather that has one part or one index for each position of an axis.
std::string DoubtAboutParts(const NodeType& type, const Values& before, const Values& after) {
  const bool splits = type.op_name == "Split" && before.size() == 2;
  const bool gathers = type.op_name == "GatherV2" && before.size() == 3;
  if (!splits && !gathers) return "";
  const std::span<const int64_t> axes = before[splits ? 0 : 2]->elements;
  const Dims old_shape(before[splits ? 1 : 0]->shape);
  const Dims new_shape(after[splits ? 1 : 0]->shape);
  if (axes.size() != 1 || !old_shape.ranked() || old_shape.rank() != new_shape.rank()) return "";
  const int64_t axis = axes[0] < 0 ? axes[0] + old_shape.rank() : axes[0];
  if (axis < 0 || axis >= old_shape.rank()) return "";
  const int64_t size = old_shape[axis];
  if (size <= 1 || size == new_shape[axis]) return "";
  if (splits && type.Int("num_split") == size) {
    return fmt::format("still cuts axis {} into {} parts, which was one for each position", axis,
                       size);
  }
  if (gathers && before[1]->shape.element_count() == size &&
      after[1]->shape.element_count() == size) {
    return fmt::format("still takes {} positions of axis {}, which was its size", size, axis);
  }
  return "";
}

}  // namespace

std::string DoubtAbout(const NodeType& type, const Values& before, const Values& after,
                       const std::set<int64_t>& old_sizes) {
  const std::string_view op = type.op_name;
  const auto is_old = [&](int64_t size) { return old_sizes.contains(size); };
  const Shape* element = op.starts_with("TensorArray") ? type.ShapeAttr("element_shape") : nullptr;
  if (element != nullptr && std::ranges::any_of(element->dims, is_old)) {
    return "has the element_shape " + ToString(*element);
  }
  const bool counts =
      op.ends_with("While") || op == "Range" || op == "TensorArrayV3" || op == "TensorListReserve";
  const bool makes_shape =
      op == "Tile" || op == "BroadcastTo" || op.find("Random") != std::string_view::npos;
  for (size_t input = 0; input < before.size() && (counts || makes_shape); ++input) {
    const std::span<const int64_t> numbers = before[input]->elements;
    for (size_t i = 0; i < numbers.size(); ++i) {
      // A 1 is too common to mean anything, except as the batch size in a shape.
      const bool tells = numbers[i] > 1 || (makes_shape && op != "Tile" && input == 0 && i == 0 &&
                                            numbers.size() > 1);
      if (tells && is_old(numbers[i]) && std::ranges::equal(numbers, after[input]->elements)) {
        return fmt::format("gets the constant {}, which may be the old size", numbers[i]);
      }
    }
  }
  if (before.empty()) return "";
  if (std::string doubt = DoubtAboutParts(type, before, after); !doubt.empty()) return doubt;
  const Dims old_shape(before[0]->shape);
  const Dims new_shape(after[0]->shape);
  for (int64_t axis = 0; axis < old_shape.rank() && old_shape.rank() == new_shape.rank(); ++axis) {
    const bool follows = op.starts_with("Resize") && before.back() != after.back();
    if (old_shape[axis] <= 0 || new_shape[axis] < 0 || old_shape[axis] == new_shape[axis] ||
        follows)
      continue;
    std::string doubt = DoubtAboutAxis(type, axis, old_shape[axis]);
    if (!doubt.empty()) return doubt;
  }
  return "";
}

}  // namespace graphdef::refactor::resize
