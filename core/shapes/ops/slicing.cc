// Shape functions for ops that read or write part of a tensor, selected by ranges or indices.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/shapes/ops/families.h"
#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

void Slice(OpContext& op) {
  const Dim length = op.MergeDim(op.In(1, 1), 0, op.In(2, 1), 0);
  const Dims input = length >= 0 ? op.In(0, length) : op.In(0);
  if (!input.ranked() || op.failed()) return;
  const Ints unknown(input.rank(), kUnknownElement);
  const Ints begins = op.Elements(1).value_or(unknown);
  const Ints sizes = op.Elements(2).value_or(unknown);
  Dims shape = input;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    Dim size = sizes[axis];
    if (size < -1 && size != kUnknownElement) {
      op.Fail(fmt::format("cannot use {} as a size", size), {2});
    }
    if (size == -1 && input[axis] >= 0 && begins[axis] >= 0) size = input[axis] - begins[axis];
    shape = shape.With(axis, std::max(size, kUnknownDim));
  }
  SetRearranged(op, 0, shape, 0, [&](Ints index) {
    for (int64_t axis = 0; axis < input.rank(); ++axis) {
      index[axis] = DimSum(index[axis], begins[axis]);
    }
    return index;
  });
}

// The part of one input dimension that a StridedSlice selects.
struct Cut {
  Dim size = kUnknownDim;
  int64_t start = kUnknownElement;
  int64_t stride = 1;
  int64_t output_axis = -1;  // -1 if the dimension is dropped
};

// `begin` or `end` is nullopt if its mask bit is set, and the range then extends to that end.
Cut CutRange(Dim size, std::optional<int64_t> begin, std::optional<int64_t> end, int64_t stride) {
  if (size < 0 || stride == kUnknownElement || begin == kUnknownElement || end == kUnknownElement) {
    return {};
  }
  const int64_t low = stride > 0 ? 0 : -1;
  const int64_t high = size + low;
  const auto place = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, low, high);
  };
  const int64_t start = begin ? place(*begin) : (stride > 0 ? low : high);
  const int64_t stop = end ? place(*end) : (stride > 0 ? high : low);
  const int64_t distance = stride > 0 ? stop - start : start - stop;
  return {distance <= 0 ? 0 : (distance - 1) / std::abs(stride) + 1, start, stride};
}

Cut CutIndex(OpContext& op, Dim size, int64_t index) {
  if (size < 0 || index == kUnknownElement) return {};
  if (index < -size || index >= size) {
    op.Fail(fmt::format("cannot take index {} of a dimension of size {}", index, size), {0});
    return {};
  }
  return {1, index < 0 ? index + size : index};
}

void StridedSlice(OpContext& op) {
  const Dims spec = op.Merge(op.Merge(op.In(1, 1), op.In(2, 1)), op.In(3, 1));
  const Dims input = op.In(0);
  const int64_t length = spec[0];
  const std::optional<Ints> strides = op.Constant(3);
  if (op.failed() || !input.ranked() || !strides || length > 32) return;
  const Ints begins = op.Constant(1).value_or(Ints(length, kUnknownElement));
  const Ints ends = op.Constant(2).value_or(Ints(length, kUnknownElement));
  const auto mask = [&](std::string_view attr) {
    return static_cast<uint64_t>(op.IntAttr(attr)) & ((uint64_t{1} << length) - 1);
  };
  const uint64_t ellipsis = mask("ellipsis_mask");
  const uint64_t new_axes = mask("new_axis_mask") & ~ellipsis;
  if (std::popcount(ellipsis) > 1) op.FailAttr("ellipsis_mask", "allows only one ellipsis");
  const int64_t indexed = length - std::popcount(ellipsis | new_axes);
  op.InAtLeast(0, indexed);
  if (op.failed()) return;

  std::vector<Cut> cuts;
  std::vector<Dim> sizes;
  const auto keep = [&](Cut cut) {
    cut.output_axis = std::ssize(sizes);
    sizes.push_back(cut.size);
    cuts.push_back(cut);
  };
  const auto keep_whole = [&](int64_t count) {
    while (count-- > 0) keep({input[std::ssize(cuts)], 0});
  };
  for (int64_t i = 0; i < length; ++i) {
    const uint64_t bit = uint64_t{1} << i;
    const Dim size = input[std::ssize(cuts)];
    if ((ellipsis & bit) != 0) {
      keep_whole(input.rank() - indexed);
    } else if ((new_axes & bit) != 0) {
      sizes.push_back(1);
    } else if ((*strides)[i] == 0) {
      op.Fail("cannot use a stride of 0", {3});
      return;
    } else if ((mask("shrink_axis_mask") & bit) != 0) {
      if ((*strides)[i] < 0) op.Fail("cannot take a single index with a negative stride", {3});
      cuts.push_back(CutIndex(op, size, begins[i]));
    } else {
      keep(CutRange(size, (mask("begin_mask") & bit) != 0 ? std::nullopt : std::optional(begins[i]),
                    (mask("end_mask") & bit) != 0 ? std::nullopt : std::optional(ends[i]),
                    (*strides)[i]));
    }
  }
  keep_whole(input.rank() - std::ssize(cuts));

  const Dims shape(std::move(sizes));
  op.Set(0, op.values().Get(shape, {}, op.Input(0)->held));
  if (op.Input(0)->elements.empty() || !IsSmall(shape)) return;
  op.Set(0, shape,
         Rearranged(op.Elements(0).value_or(Ints()), input, shape, [&](const Ints& index) {
           Ints source;
           for (const Cut& cut : cuts) {
             source.push_back(cut.start +
                              (cut.output_axis < 0 ? 0 : index[cut.output_axis] * cut.stride));
           }
           return source;
         }));
}

void GatherAlong(OpContext& op, const Dims& params, int64_t given_axis) {
  const Dims indices = op.InAtLeast(1, std::clamp<int64_t>(op.IntAttr("batch_dims"), 0, kMaxRank));
  if (!params.ranked()) return;
  const std::optional<int64_t> axis = op.Axis(given_axis, params.rank(), 0);
  int64_t batch = op.IntAttr("batch_dims");
  if (batch < 0 && indices.ranked()) batch += indices.rank();
  if (!axis || !indices.ranked() || batch < 0 || batch > std::min(*axis, indices.rank())) return;
  const Dims shape = params.Before(*axis) + indices.From(batch) + params.From(*axis + 1);
  const std::optional<Ints> chosen = op.Constant(1);
  if (!chosen || batch != 0 || indices.rank() > 1) {
    op.Set(0, shape);
    return;
  }
  SetRearranged(op, 0, shape, 0, [&](Ints index) {
    if (indices.rank() == 0) index.insert(index.begin() + *axis, 0);
    index[*axis] = (*chosen)[index[*axis]];
    return index;
  });
}

void Gather(OpContext& op) { GatherAlong(op, op.Contents(0), op.IntAttr("batch_dims")); }

void GatherV2(OpContext& op) {
  const Dims params = op.InAtLeast(0, 1);
  op.InAtMost(2, 0);
  if (const std::optional<int64_t> axis = op.Number(2)) {
    GatherAlong(op, params, *axis);
  } else if (params.ranked() && op.In(1).ranked() && op.IntAttr("batch_dims") >= 0) {
    op.Set(0, Dims::OfRank(params.rank() + op.In(1).rank() - 1 - op.IntAttr("batch_dims")));
  }
}

// Returns the shape of the tensor that input 0 is or refers to. If TensorFlow does not know what a
// handle refers to, it takes the handle's own shape. For a scalar, only a Placeholder makes that
// certain.
Dims IndexedShape(const OpContext& op) {
  const Value* value = op.Input(0);
  const bool is_own = value->is_placeholder || (value->held.empty() && op.In(0).rank() > 0);
  return is_own ? op.In(0) : op.Contents(0);
}

void GatherNd(OpContext& op) {
  const Dims indices = op.InAtLeast(1, 1);
  if (indices[-1] < 0) return;
  const Dims params = op.WithRankAtLeast(IndexedShape(op), indices[-1]);
  op.Set(0, indices.Before(-1) + params.From(indices[-1]));
}

// Checks a scatter: each row of the indices selects a slice of `target`, and the corresponding
// update must have the shape of that slice.
void ScatterInto(OpContext& op, const Dims& target, int64_t indices_input) {
  op.Set(0, target);
  const Dims indices = op.In(indices_input);
  const Dims updates = op.In(indices_input + 1);
  if (target.is_full() && target.count() == 0 && (indices.count() > 0 || updates.count() > 0)) {
    op.Fail("cannot scatter into an empty tensor", {indices_input, indices_input + 1});
  }
  if (updates.rank() < 1 || indices[-1] < 0) return;
  const int64_t outer = indices.rank() - 1;
  op.Merge(indices.Before(outer), updates.Before(std::min(outer, updates.rank())));
  op.Merge(target.Drop(indices[-1]), updates.Drop(outer));
}

void ScatterNd(OpContext& op) { ScatterInto(op, op.AsShape(2), 0); }
void ScatterNdUpdate(OpContext& op) { ScatterInto(op, IndexedShape(op), 1); }

void UnsortedSegments(OpContext& op) {
  const Dims ids = op.In(1);
  op.In(2, 0);
  if (!ids.ranked()) return;
  const Dims data = op.InAtLeast(0, ids.rank());
  op.Merge(data.Before(ids.rank()), ids);
  op.Set(0, Dims{op.AsDim(2)} + data.From(ids.rank()));
}

void Where(OpContext& op) { op.Set(0, Dims{kUnknownDim, op.In(0).rank()}); }

void CheckTop(OpContext& op, Dim k, Dim entries) {
  if (entries >= 0 && entries < k) {
    op.Fail(fmt::format("cannot take the top {} of {} entries", k, entries), {0});
  }
}

void TopK(OpContext& op) {
  const Dims input = op.InAtLeast(0, 1);
  const Dim k = op.input_count() > 1 ? op.AsDim(1) : op.IntAttr("k");
  CheckTop(op, k, input[-1]);
  op.SetOthers(input.With(-1, k));
}

void ApproxTopK(OpContext& op) {
  const Dims input = op.InAtLeast(0, 1);
  op.ExpectKnown(input.ranked(), 0, "the rank");
  if (!input.ranked()) return;
  const std::optional<int64_t> axis = op.Axis(op.IntAttr("reduction_dimension"), input.rank(), 0);
  if (!axis) return;
  const Dim k = op.IntAttr("k");
  op.ExpectKnown(input[*axis] >= 0, 0, "the number of entries");
  CheckTop(op, k, input[*axis]);
  op.SetOthers(input.With(*axis, op.BoolAttr("aggregate_to_topk") ? k : kUnknownDim));
}

void NthElement(OpContext& op) { CheckTop(op, DimSum(op.AsDim(1), 1), op.In(0)[-1]); }

void UniqueAlongAxis(OpContext& op) {
  const Dims input = op.In(0);
  op.Set(0, Dims::OfRank(input.rank()));
  const std::optional<Ints> axes = op.Constant(1);
  if (!axes || !input.ranked()) return;
  if (op.In(1, 1)[0] > 1) op.Fail("needs at most one axis", {1});
  if (axes->empty()) {
    op.Set(1, op.In(0, 1));
  } else if (const std::optional<int64_t> axis = op.Axis(axes->front(), input.rank(), 0)) {
    op.Set(1, Dims{input[*axis]});
  }
}

void UnravelIndex(OpContext& op) {
  const Dims indices = op.In(0);
  const Dims rank{op.In(1, 1)[0]};
  if (indices.ranked()) op.Set(0, indices.rank() == 0 ? rank : rank + Dims{indices.count()});
}

void ListDiff(OpContext& op) {
  const std::optional<Ints> all = op.Constant(0);
  const std::optional<Ints> removed = op.Constant(1);
  if (!all || !removed || !op.MayDeduce()) return;
  Ints kept;
  Ints positions;
  for (int64_t i = 0; i < std::ssize(*all); ++i) {
    if (std::ranges::count(*removed, (*all)[i]) > 0) continue;
    kept.push_back((*all)[i]);
    positions.push_back(i);
  }
  op.Set(0, Dims{std::ssize(kept)}, kept);
  op.Set(1, Dims{std::ssize(kept)}, positions);
}

constexpr ShapeFunction kSlicingOps[] = {
    {"Slice RiscSlice", Slice},
    {"StridedSlice", StridedSlice},
    {"TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMin TensorScatterMax "
     "ScatterNdNonAliasingAdd ScatterNdUpdate ScatterNdAdd ScatterNdSub ScatterNdMin ScatterNdMax "
     "ResourceScatterNdUpdate ResourceScatterNdAdd ResourceScatterNdSub ResourceScatterNdMin "
     "ResourceScatterNdMax",
     "_ [I,?] ->", ScatterNdUpdate},
    {"Gather ResourceGather", Gather},
    {"GatherV2", GatherV2},
    {"GatherNd ResourceGatherNd", GatherNd},
    {"ScatterNd", "[I,?] [U,?] ->", ScatterNd},
    {"SegmentSumV2 SegmentProdV2 SegmentMinV2 SegmentMaxV2 UnsortedSegmentSum UnsortedSegmentProd "
     "UnsortedSegmentMin UnsortedSegmentMax UnsortedSegmentJoin",
     UnsortedSegments},
    {"Where", Where},
    {"TopK TopKV2", TopK},
    {"ApproxTopK", ApproxTopK},
    {"NthElement", NthElement},
    {"UniqueV2 UniqueWithCountsV2", UniqueAlongAxis},
    {"UnravelIndex", UnravelIndex},
    {"ListDiff", "[?] [?] -> [?]", ListDiff},
};

}  // namespace

ShapeFunctions SlicingOps() { return kSlicingOps; }

}  // namespace graphdef::shapes
