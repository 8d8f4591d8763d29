// Shape functions for ops that join or split tensors along an axis.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/ops/families.h"
#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

// Returns the elements of inputs [first, end), joined along `axis` into a tensor of shape `shape`.
Ints Interleaved(const OpContext& op, int64_t first, int64_t end, const Dims& shape, int64_t axis) {
  Ints joined;
  const DataType type = op.type().outputs.TypeAt(0);
  if (!IsSmall(shape) || (type != DataType::kInt32 && type != DataType::kInt64)) return joined;
  const Dim rows = shape.Before(axis).count();
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t input = first; input < end; ++input) {
      const Dim unsized = op.name() == "Pack" ? shape.From(axis + 1).count() * rows : 0;
      const Ints part = op.Elements(input).value_or(Ints(unsized, kUnknownElement));
      const int64_t width = std::ssize(part) / rows;
      joined.insert(joined.end(), part.begin() + row * width, part.begin() + (row + 1) * width);
    }
  }
  return joined;
}

void Pack(OpContext& op) {
  Dims item;
  for (int64_t i = 0; i < op.input_count(); ++i) item = op.Merge(item, op.In(i));
  if (!item.ranked()) return;
  const std::optional<int64_t> axis = op.Axis(op.IntAttr("axis"), item.rank() + 1, 0);
  if (!axis || op.failed()) return;
  const Dims shape = item.Before(*axis) + Dims{op.input_count()} + item.From(*axis);
  op.Set(0, shape, Interleaved(op, 0, op.input_count(), shape, *axis));
}

void Unpack(OpContext& op) {
  const Dims input = op.In(0);
  if (!input.ranked()) return;
  const std::optional<int64_t> axis = op.Axis(op.IntAttr("axis"), input.rank(), 0);
  if (!axis) return;
  op.ExpectDim(input, *axis, op.output_count());
  const Dims shape = input.Before(*axis) + input.From(*axis + 1);
  op.SetOthers(shape);
  if (op.failed() || op.Input(0)->elements.empty()) return;
  for (int64_t i = 0; i < op.output_count(); ++i) {
    SetRearranged(op, i, shape, 0, [&](Ints index) {
      index.insert(index.begin() + *axis, i);
      return index;
    });
  }
}

void Concatenate(OpContext& op, int64_t first, int64_t end, int64_t axis_input) {
  op.In(axis_input, 0);
  int64_t ranked = first;
  while (ranked < end && !op.In(ranked).ranked()) ++ranked;
  if (ranked == end) return;
  const int64_t rank = op.InAtLeast(ranked, 1).rank();
  const std::optional<int64_t> given = op.Number(axis_input);
  if (!given) {
    for (int64_t i = first; i < end && rank > 0; ++i) op.In(i, rank);
    op.Set(0, Dims::OfRank(rank));
    return;
  }
  const std::optional<int64_t> axis = op.Axis(*given, rank, ranked);
  if (!axis) return;
  Dims shape = op.In(ranked);
  Dim total = 0;
  for (int64_t i = first; i < end; ++i) {
    const Dims part = op.In(i, rank);
    total = DimSum(total, part[*axis]);
    for (int64_t other = 0; other < rank; ++other) {
      if (other != *axis) shape = shape.With(other, op.MergeDim(shape, other, part, other));
    }
  }
  shape = shape.With(*axis, total);
  if (!op.failed()) op.Set(0, shape, Interleaved(op, first, end, shape, *axis));
}

void Concat(OpContext& op) { Concatenate(op, 1, op.input_count(), 0); }
void ConcatV2(OpContext& op) { Concatenate(op, 0, op.input_count() - 1, op.input_count() - 1); }
void QuantizedConcat(OpContext& op) { Concatenate(op, 1, 1 + op.input_count() / 3, 0); }

void QuantizedConcatV2(OpContext& op) {
  Concatenate(op, 0, op.input_count() / 3, op.input_count() / 3);
}

void ConcatOffset(OpContext& op) {
  const std::optional<int64_t> given = op.Number(0);
  Dim offset = 0;
  for (int64_t i = 1; i < op.input_count(); ++i) {
    op.Set(i - 1, op.In(i));
    const Ints sizes = op.Constant(i).value_or(Ints());
    const int64_t axis = given ? *given + (*given < 0 ? std::ssize(sizes) : 0) : -1;
    if (axis < 0 || axis >= std::ssize(sizes)) offset = kUnknownDim;
    if (offset < 0) continue;
    Ints offsets(sizes.size());
    offsets[axis] = offset;
    op.Set(i - 1, op.In(i), offsets);
    offset = DimSum(offset, sizes[axis]);
  }
}

void SetPart(OpContext& op, int64_t output, int64_t input, int64_t axis, Dim offset, Dim size) {
  SetRearranged(op, output, op.In(input).With(axis, size), input, [&](Ints index) {
    index[axis] = DimSum(index[axis], offset);
    return index;
  });
}

void Split(OpContext& op) {
  if (op.Constant(0)) op.In(0, 0);
  const Dims input = op.In(1);
  op.SetOthers(Dims::OfRank(input.rank()));
  const std::optional<int64_t> given = op.Number(0);
  const int64_t parts = op.output_count();
  if (!given || !input.ranked() || parts == 0) return;
  const std::optional<int64_t> axis = op.Axis(*given, input.rank(), 1);
  if (!axis) return;
  if (input[*axis] > 0 && input[*axis] % parts != 0) {
    op.Fail(fmt::format("cannot divide {} into {} equal parts", input[*axis], parts), {1});
    return;
  }
  const Dim size = input[*axis] < 0 ? kUnknownDim : input[*axis] / parts;
  op.SetOthers(input.With(*axis, size));
  if (op.Input(1)->elements.empty()) return;
  for (int64_t i = 0; i < parts; ++i) SetPart(op, i, 1, *axis, i * size, size);
}

void SplitV(OpContext& op) {
  const Dims input = op.InAtLeast(0, 1);
  op.SetOthers(Dims::OfRank(input.rank()));
  if (op.Constant(2)) op.In(2, 0);
  const std::optional<int64_t> given = op.Number(2);
  if (!given || !input.ranked()) return;
  const std::optional<int64_t> axis = op.Axis(*given, input.rank(), 0);
  if (!axis) return;
  op.SetOthers(input.With(*axis, kUnknownDim));
  if (op.In(1).count() > kMaxElements) {
    op.ReachLimit(fmt::format("a SplitV has more than {} sizes", kMaxElements));
  }
  const std::optional<Ints> sizes = op.Constant(1);
  if (!sizes) return;
  const int64_t free = std::ranges::count(*sizes, -1);
  Dim total = 0;
  for (const int64_t size : *sizes) total = DimSum(total, size == -1 ? 0 : size);
  const Dim whole = input[*axis];
  if (std::ssize(*sizes) != op.output_count() || free > 1 || total < 0 ||
      (whole >= 0 && (free == 0 ? total != whole : total > whole))) {
    op.Fail(fmt::format("cannot make {} parts of sizes {} along axis {}", op.output_count(),
                        ToString(*sizes), *axis),
            {0, 1});
    return;
  }
  Dim offset = 0;
  for (int64_t i = 0; i < op.output_count(); ++i) {
    Dim size = (*sizes)[i];
    if (size == -1 && whole >= 0) size = whole - total;
    SetPart(op, i, 0, *axis, offset, size);
    offset = DimSum(offset, size);
  }
}

void DynamicPartition(OpContext& op) {
  const Dims partitions = op.In(1);
  if (!partitions.ranked()) return;
  const Dims data = op.InAtLeast(0, partitions.rank());
  op.Merge(data.Before(partitions.rank()), partitions);
  op.SetOthers(Dims{kUnknownDim} + data.From(partitions.rank()));
}

void DynamicStitch(OpContext& op) {
  const int64_t parts = op.input_count() / 2;
  Dims item;
  Dim length = 0;
  for (int64_t i = 0; i < parts; ++i) {
    const Dims indices = op.In(i);
    if (indices.ranked()) {
      const Dims data = op.InAtLeast(parts + i, indices.rank());
      op.Merge(data.Before(indices.rank()), indices);
      item = op.Merge(item, data.From(indices.rank()));
    }
    const std::optional<Ints> targets = op.Constant(i);
    if (!targets) length = kUnknownDim;
    for (const int64_t target : targets.value_or(Ints())) {
      length = length < 0 || target < 0 ? kUnknownDim : std::max(length, DimSum(target, 1));
    }
  }
  const Dims shape = Dims{length} + item;
  op.Set(0, shape);
  if (shape.rank() != 1 || !IsSmall(shape)) return;
  Ints elements(length, kUnknownElement);
  for (int64_t i = 0; i < parts; ++i) {
    if (!op.MayFold({parts + i})) return;
    const Ints targets = op.Constant(i).value_or(Ints());
    const Ints data = op.Elements(parts + i).value_or(Ints());
    for (size_t k = 0; k < std::min(targets.size(), data.size()); ++k) {
      if (targets[k] < length) elements[targets[k]] = data[k];
    }
  }
  op.Set(0, shape, elements);
}

void ParallelConcat(OpContext& op) {
  const Dims shape = op.ShapeAttr("shape");
  if (!shape.is_full()) op.FailAttr("shape", "needs a fully known shape");
  for (int64_t i = 0; i < op.input_count(); ++i) {
    op.ExpectKnown(op.In(i).is_full(), i, "the whole shape");
    op.Merge(shape.With(0, 1), op.In(i));
  }
  op.Set(0, shape);
}

constexpr ShapeFunction kJoiningOps[] = {
    {"Pack", Pack},
    {"Unpack", Unpack},
    {"Concat", Concat},
    {"ConcatV2 RiscConcat", ConcatV2},
    {"QuantizedConcat", "_ _ [] [] -> _ []", QuantizedConcat},
    {"QuantizedConcatV2", QuantizedConcatV2},
    {"ConcatOffset", ConcatOffset},
    {"ParallelConcat", ParallelConcat},
    {"Split", Split},
    {"SplitV", SplitV},
    {"DynamicPartition", DynamicPartition},
    {"DynamicStitch ParallelDynamicStitch", DynamicStitch},
};

}  // namespace

ShapeFunctions JoiningOps() { return kJoiningOps; }

}  // namespace graphdef::shapes
