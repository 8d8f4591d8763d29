#include "core/refactor/resize/size_rules.h"

#include <algorithm>
#include <limits>

namespace graphdef::refactor::resize {
namespace {

using shapes::DimProduct;
using shapes::kUnknownElement;

bool HasChanged(const Dims& before, const Dims& after, int64_t axis) {
  return before[axis] > 0 && after[axis] != before[axis];
}

int64_t AsElement(int64_t size) { return size < 0 ? kUnknownElement : size; }

// Returns the products of the first 0, 1, 2 ... sizes.
Ints RunningProducts(const Ints& sizes) {
  Ints products = {1};
  for (const int64_t size : sizes) products.push_back(DimProduct(products.back(), size));
  return products;
}

// Returns the axis of a Reshape's result that holds an input axis of `size` with `outer` elements
// before it. Reshaping keeps the order of the elements, so it keeps that count too.
std::optional<size_t> AxisAfterReshape(const Ints& sizes, int64_t outer, int64_t size,
                                       int64_t last_input_size) {
  const Ints products = RunningProducts(sizes);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (products[axis] == outer && sizes[axis] == size) return axis;
  }
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (products[axis + 1] <= outer || outer % products[axis] != 0 ||
        products[axis + 1] % (outer * size) != 0)
      continue;
    // An axis of size 1 could have joined either neighbour. The channels, which come last, stay.
    const bool is_channels = axis > 0 && axis + 1 == sizes.size() && sizes[axis] == last_input_size;
    return size == 1 && is_channels && products[axis] == outer ? axis - 1 : axis;
  }
  // The axis was split, as into rows of patches and rows in a patch. The outer part grows.
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (products[axis] == outer && sizes[axis] > 1) return axis;
  }
  return size == 1 && !sizes.empty() ? std::optional(sizes.size() - 1) : std::nullopt;
}

// An input whose size was freed by hand still has the old one in effect, if a Reshape spells out
// every size. This fills that size in, provided that the changed input determines it.
Dims ImpliedShape(const Dims& before, const Dims& after, const Ints& sizes) {
  const int64_t axis =
      std::ranges::find(before.sizes(), shapes::kUnknownDim) - before.sizes().begin();
  if (axis == std::ssize(before.sizes()) || after[axis] < 0) return before;
  const int64_t others = before.With(axis, 1).count();
  const int64_t count = RunningProducts(sizes).back();
  return others > 0 && count > 0 && count % others == 0 ? before.With(axis, count / others)
                                                        : before;
}

// A slice that took a whole axis still does.
Ints CarrySlice(const NodeType& type, const Values& before, const Dims& after, Ints sizes) {
  const Dims input(before[0]->shape);
  const std::span<const int64_t> begin = before[1]->elements;
  if (type.Int("ellipsis_mask").value_or(0) != 0 || type.Int("new_axis_mask").value_or(0) != 0 ||
      begin.size() != sizes.size() || sizes.size() >= std::numeric_limits<int32_t>::digits) {
    return sizes;
  }
  const int64_t skipped =
      type.Int("end_mask").value_or(0) | type.Int("shrink_axis_mask").value_or(0);
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (HasChanged(input, after, axis) && begin[axis] == 0 && sizes[axis] == input[axis] &&
        (skipped >> axis & 1) == 0) {
      sizes[axis] = AsElement(after[axis]);
    }
  }
  return sizes;
}

Ints CarryBroadcast(const Dims& before, const Dims& after, Ints sizes) {
  const int64_t added = std::ssize(sizes) - before.rank();
  for (int64_t axis = 0; axis < before.rank() && added >= 0; ++axis) {
    if (HasChanged(before, after, axis) && sizes[added + axis] == before[axis])
      sizes[added + axis] = AsElement(after[axis]);
  }
  return sizes;
}

Ints CarryTransposedConvolution(const NodeType& type, const Dims& before, const Dims& after,
                                Ints sizes) {
  const AttrValue* strides = type.Find("strides");
  if (strides == nullptr || strides->ints().size() != sizes.size()) return sizes;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (!HasChanged(before, after, axis)) continue;
    const int64_t stride = strides->ints()[axis];
    const int64_t grown = shapes::DimSum(sizes[axis], DimProduct(after[axis], stride));
    const int64_t old_part = DimProduct(before[axis], stride);
    sizes[axis] = grown < 0 || old_part < 0 ? kUnknownElement : AsElement(grown - old_part);
  }
  return sizes;
}

}  // namespace

std::optional<SizeInput> SizeInputOf(const NodeType& type) {
  const std::string_view op = type.op_name;
  if (op == "Reshape") return SizeInput{.input = 1, .wildcard = -1, .has_one_wildcard = true};
  if (op == "BroadcastTo") return SizeInput{.input = 1};
  if (op == "Slice") return SizeInput{.input = 2, .wildcard = -1};
  if (op == "StridedSlice")
    return SizeInput{.input = 2, .wildcard = std::numeric_limits<int32_t>::max()};
  if (op == "Conv2DBackpropInput" || op == "Conv3DBackpropInputV2" ||
      op == "DepthwiseConv2dNativeBackpropInput") {
    return SizeInput{.input = 0, .source = 2};
  }
  return std::nullopt;
}

Ints SizeRules::Carry(const NodeType& type, const Values& before, const Values& after) {
  const SizeInput where = *SizeInputOf(type);
  const std::span<const int64_t> written = before[where.input]->elements;
  Ints sizes(written.begin(), written.end());
  const Dims old_shape(before[where.source]->shape);
  const Dims new_shape(after[where.source]->shape);
  if (type.op_name == "Reshape")
    return CarryReshape(ImpliedShape(old_shape, new_shape, sizes), new_shape, sizes);
  if (old_shape.rank() != new_shape.rank()) return sizes;
  if (type.op_name == "BroadcastTo") return CarryBroadcast(old_shape, new_shape, std::move(sizes));
  if (where.source == 0) return CarrySlice(type, before, new_shape, std::move(sizes));
  return CarryTransposedConvolution(type, old_shape, new_shape, std::move(sizes));
}

Ints SizeRules::CarryReshape(const Dims& before, const Dims& after, Ints sizes) {
  Ints result = sizes;
  std::ranges::transform(result, result.begin(), AsElement);
  if (!before.ranked() || before.rank() != after.rank()) return result;

  // A size that was unknown all along goes into the -1, so it is counted as 1.
  Ints input = before.sizes();
  std::ranges::replace(input, shapes::kUnknownDim, 1);
  const Ints outers = RunningProducts(input);
  const auto rest = std::ranges::find(sizes, -1);
  if (rest != sizes.end()) {
    *rest = 1;
    const int64_t others = RunningProducts(sizes).back();
    if (others <= 0 || outers.back() % others != 0) return result;
    *rest = outers.back() / others;
    if (before.is_full()) result[rest - sizes.begin()] = *rest;
  }
  if (outers.back() <= 0 || RunningProducts(sizes).back() != outers.back()) return result;

  const Ints products = RunningProducts(sizes);
  std::map<size_t, std::vector<MergedAxis>> changed;
  for (int64_t axis = 0; axis < before.rank(); ++axis) {
    if (!HasChanged(before, after, axis)) continue;
    const auto found = merged_.find({before[axis], after[axis]});
    for (MergedAxis part : found != merged_.end()
                               ? found->second
                               : std::vector{MergedAxis{before[axis], after[axis]}}) {
      part.outer *= outers[axis];
      const std::optional<size_t> target =
          AxisAfterReshape(sizes, part.outer, part.size, input.back());
      if (!target || result[*target] == kUnknownElement) continue;
      const int64_t scaled = DimProduct(result[*target], part.new_size);
      if (scaled >= 0 && scaled % part.size != 0) continue;
      result[*target] = scaled < 0 ? kUnknownElement : scaled / part.size;
      part.outer = std::max<int64_t>(part.outer / products[*target], 1);
      changed[*target].push_back(part);
    }
  }
  for (const auto& [axis, parts] : changed) {
    if (result[axis] != kUnknownElement && (parts.size() > 1 || sizes[axis] > parts[0].size)) {
      merged_[{sizes[axis], result[axis]}] = parts;
    }
  }
  return result;
}

}  // namespace graphdef::refactor::resize
