// Shape functions for ops that rearrange elements: reshaping, transposing, tiling and padding.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/ops/families.h"
#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

void Reshape(OpContext& op) {
  const Dims input = op.In(0);
  Dims shape = op.AsShape(1);
  const Dim count = input.is_full() ? input.count() : kUnknownDim;
  if (count >= 0 && shape.ranked()) {
    const std::vector<Dim>& sizes = shape.sizes();
    const int64_t free_axis = std::ranges::find(sizes, kUnknownDim) - sizes.begin();
    const Dims others = shape.With(free_axis, 1);
    const Dim rest = others.is_full() ? others.count() : kUnknownDim;
    if (rest >= 0 && (shape.is_full() ? rest != count : rest > 0 && count % rest != 0)) {
      op.Fail(fmt::format("cannot arrange {} elements as {}", count,
                          ToString(op.Elements(1).value_or(Ints()))),
              {0, 1});
    }
    if (rest > 0) shape = shape.With(free_axis, count / rest);
  }
  if (shape.is_full() && std::ranges::count(input.sizes(), kUnknownDim) == 1) {
    const Dim row =
        input.With(std::ranges::find(input.sizes(), kUnknownDim) - input.sizes().begin(), 1)
            .count();
    if (row > 0 && shape.count() > 0 && shape.count() % row != 0) {
      op.Fail(fmt::format("cannot arrange a multiple of {} elements as {}", row, ToString(shape)),
              {0, 1});
    }
  }
  SetReshaped(op, shape);
}

void ExpandDims(OpContext& op) {
  const Dims input = op.In(0);
  const std::optional<int64_t> given = op.Number(1);
  if (op.Constant(1) && !given) op.Fail("needs a single axis", {1});
  if (!input.ranked() || !given) return;
  if (const std::optional<int64_t> axis = op.Axis(*given, input.rank() + 1, 0)) {
    SetReshaped(op, input.Before(*axis) + Dims{1} + input.From(*axis));
  }
}

void Squeeze(OpContext& op) {
  const Dims input = op.In(0);
  if (!input.ranked()) return;
  const std::span<const int64_t> listed = op.IntsAttr("squeeze_dims");
  std::vector<bool> dropped(input.rank());
  for (const int64_t given : listed) {
    const std::optional<int64_t> axis = op.Axis(given, input.rank(), 0);
    if (!axis) return;
    op.ExpectDim(input, *axis, 1);
    dropped[*axis] = true;
  }
  if (listed.empty() && !input.is_full()) return;
  std::vector<Dim> sizes;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    if (listed.empty() ? input[axis] != 1 : !dropped[axis]) sizes.push_back(input[axis]);
  }
  SetReshaped(op, Dims(std::move(sizes)));
}

void Transpose(OpContext& op) {
  const Dims order = op.In(1);
  const int64_t rank = op.In(0).ranked() ? op.In(0).rank() : order.count();
  if (rank < 0 || rank > kMaxRank) return;
  // A `perm` with fewer than two elements does not determine the rank: the input may be a scalar.
  if (!op.In(0).ranked() && rank < 2) return;
  const Dims input = op.In(0, rank);
  op.MergeDim(op.In(1, 1), 0, Dims{rank} + input, 0);
  const std::optional<Ints> axes = op.Constant(1);
  if (!axes || op.failed()) {
    op.Set(0, Dims::OfRank(rank));
    return;
  }
  std::vector<Dim> sizes;
  Ints sources;
  for (const int64_t given : *axes) {
    sources.push_back(op.Axis(given, rank, 0).value_or(0));
    sizes.push_back(input[sources.back()]);
  }
  SetRearranged(op, 0, Dims(sizes), 0, [&](const Ints& index) {
    Ints source(rank);
    for (int64_t axis = 0; axis < rank; ++axis) source[sources[axis]] = index[axis];
    return source;
  });
}

void InvertPermutation(OpContext& op) {
  const std::optional<Ints> order = op.Constant(0);
  if (!order) return;
  Ints inverse(order->size(), kUnknownElement);
  for (int64_t i = 0; i < std::ssize(inverse); ++i) {
    if ((*order)[i] < 0 || (*order)[i] >= std::ssize(inverse)) return;
    inverse[(*order)[i]] = i;
  }
  op.Set(0, op.In(0), inverse);
}

void Reverse(OpContext& op) {
  if (const Dim rank = op.In(1)[0]; rank >= 0) op.Set(0, op.In(0, rank));
  op.InAtMost(0, 8);
}

void ReverseV2(OpContext& op) {
  const Dims input = op.In(0);
  const std::optional<Ints> axes = op.Constant(1);
  if (!axes || !input.ranked()) return;
  std::vector<bool> reversed(input.rank());
  for (const int64_t axis : *axes) {
    if (const auto found = op.Axis(axis, input.rank(), 0)) reversed[*found] = true;
  }
  SetRearranged(op, 0, input, 0, [&](Ints index) {
    for (int64_t axis = 0; axis < input.rank(); ++axis) {
      if (reversed[axis]) index[axis] = input[axis] - 1 - index[axis];
    }
    return index;
  });
}

void ReverseSequence(OpContext& op) {
  const Dims input = op.In(0);
  const Dims lengths = op.In(1, 1);
  if (!input.ranked()) return;
  const std::optional<int64_t> batch = op.Axis(op.IntAttr("batch_dim"), input.rank(), 0);
  const int64_t sequence = op.IntAttr("seq_dim");
  if (sequence >= 0 || op.MayDeduce()) op.Axis(sequence, input.rank(), 0);
  if (batch) op.Set(0, input.With(*batch, op.MergeDim(input, *batch, lengths, 0)));
}

void Tile(OpContext& op) {
  Dims multiples = op.AsShape(1);
  if (op.In(0).ranked()) multiples = op.WithRank(multiples, op.In(0).rank());
  if (!multiples.ranked()) return;
  const Dims input = op.In(0, multiples.rank());
  Dims shape = input;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    shape = shape.With(axis, DimProduct(input[axis], multiples[axis]));
  }
  SetRearranged(op, 0, shape, 0, [&](Ints index) {
    for (int64_t axis = 0; axis < input.rank(); ++axis) index[axis] %= input[axis];
    return index;
  });
}

void BroadcastTo(OpContext& op) {
  Dims shape = op.AsShape(1);
  const Dims input = shape.ranked() ? op.InAtMost(0, shape.rank()) : Dims();
  for (int64_t back = 1; back <= input.rank(); ++back) {
    if (input[-back] > 1) shape = shape.With(-back, op.MergeDim(input, -back, shape, -back));
  }
  op.Set(0, shape);
}

// `sign` is 1 to add the padding, or -1 for MirrorPadGrad, which removes it.
void Padded(OpContext& op, int64_t sign) {
  const Dims paddings = op.In(1, 2);
  if (sign < 0 && paddings[0] < 0) return;
  op.ExpectDim(paddings, 1, 2);
  const Dims input = paddings[0] >= 0 ? op.In(0, paddings[0]) : op.In(0);
  const std::optional<Ints> amounts = op.Constant(1);
  if (!amounts || op.failed()) {
    op.Set(0, Dims::OfRank(input.rank()));
    return;
  }
  Dims shape = input;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    const Dim total = DimSum((*amounts)[2 * axis], (*amounts)[2 * axis + 1]);
    if (total < 0) op.Fail(fmt::format("cannot use the paddings {}", ToString(*amounts)), {1});
    const Dim size =
        sign > 0 || input[axis] < 0 || total < 0 ? DimSum(input[axis], total) : input[axis] - total;
    shape = shape.With(axis, std::max(size, kUnknownDim));
  }
  op.Set(0, shape);
}

void Pad(OpContext& op) { Padded(op, 1); }
void PadGradient(OpContext& op) { Padded(op, -1); }

void MoveDepth(OpContext& op) {
  const std::string_view format = op.StringAttr("data_format");
  if (format == "NCHW_VECT_C") {
    op.Set(0, Dims::OfRank(5).With(0, op.In(0, 5)[0]).With(4, 4));
    return;
  }
  Dims shape = op.In(0, 4);
  const Dim block = op.IntAttr("block_size");
  const int64_t depth = format == "NCHW" ? 1 : 3;
  for (int64_t axis = 1; axis < 4; ++axis) {
    const Dim factor = axis == depth ? DimProduct(block, block) : block;
    const bool grows = (axis == depth) == (op.name() == "SpaceToDepth");
    shape = shape.With(axis,
                       grows ? DimProduct(shape[axis], factor) : op.Quotient(shape[axis], factor));
  }
  op.Set(0, shape);
}

// The shape function of SpaceToBatch and BatchToSpace. `block` has one size per spatial dimension.
// `margins` is the index of the paddings or crops input, which has two values per spatial
// dimension.
void MoveBatch(OpContext& op, const Dims& block, int64_t margins) {
  const bool to_batch = op.name().starts_with("Space");
  Dims shape = op.InAtLeast(0, block.rank() + 1);
  op.Merge(op.In(margins), Dims{block.rank(), 2});
  if (op.failed() || !shape.ranked()) return;
  const std::optional<Ints> amounts = op.Constant(margins);
  shape = shape.With(
      0, to_batch ? DimProduct(shape[0], block.count()) : op.Quotient(shape[0], block.count()));
  for (int64_t i = 0; i < block.rank(); ++i) {
    const Dim margin = amounts ? DimSum((*amounts)[2 * i], (*amounts)[2 * i + 1]) : kUnknownDim;
    Dim size = kUnknownDim;
    if (to_batch) {
      size = op.Quotient(DimSum(shape[i + 1], margin), block[i]);
    } else if (const Dim full = DimProduct(shape[i + 1], block[i]); margin >= 0 && full >= margin) {
      size = full - margin;
    }
    shape = shape.With(i + 1, size);
  }
  op.Set(0, shape);
}

void MoveBatchND(OpContext& op) {
  const Dims block = op.AsShape(1);
  op.ExpectKnown(block.ranked(), 1, "the number of block dimensions");
  if (block.ranked()) MoveBatch(op, block, 2);
}

void MoveBatch2D(OpContext& op) {
  op.Set(0, Dims::OfRank(4));
  op.In(0, 4);
  MoveBatch(op, Dims{op.IntAttr("block_size"), op.IntAttr("block_size")}, 1);
}

constexpr ShapeFunction kReshapingOps[] = {
    {"Reshape", Reshape},
    {"QuantizedReshape", "_ _ [] [] -> _ []", Reshape},
    {"ExpandDims", ExpandDims},
    {"Squeeze", Squeeze},
    {"Transpose ConjugateTranspose", Transpose},
    {"InvertPermutation", "[n] -> [n]", InvertPermutation},
    {"Reverse", "S [?] -> S", Reverse},
    {"ReverseV2", "S [?] -> S", ReverseV2},
    {"ReverseSequence", ReverseSequence},
    {"Tile", Tile},
    {"BroadcastTo", BroadcastTo},
    {"Pad PadV2 MirrorPad", Pad},
    {"MirrorPadGrad", PadGradient},
    {"SpaceToDepth DepthToSpace", MoveDepth},
    {"SpaceToBatchND BatchToSpaceND", MoveBatchND},
    {"SpaceToBatch BatchToSpace", MoveBatch2D},
};

}  // namespace

ShapeFunctions ReshapingOps() { return kReshapingOps; }

}  // namespace graphdef::shapes
