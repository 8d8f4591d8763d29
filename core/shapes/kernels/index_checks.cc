// Kernel checks for axes and indices, including those into tensor lists.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/kernels/kernel_checks.h"
#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void ExpectDistinct(OpContext& op, int64_t input, Ints numbers, std::string_view noun) {
  std::ranges::sort(numbers);
  if (const auto twice = std::ranges::adjacent_find(numbers); twice != numbers.end()) {
    op.Fail(fmt::format("gets {} {} twice", noun, *twice), {input});
  }
}

// Checks that the known elements of `input` lie in [0, end). `end` may be unknown.
void ExpectIndices(OpContext& op, int64_t input, Dim end, std::string_view noun = "index") {
  for (const int64_t index : KnownElements(op, input)) {
    if (index < 0) {
      op.Fail(fmt::format("cannot use the negative {} {}", noun, index), {input});
    } else if (end >= 0 && index >= end) {
      op.Fail(fmt::format("needs each {} to be less than {}, but gets {}", noun, end, index),
              {0, input});
    }
  }
}

// Returns the known axes in input 1, made non-negative if the rank of input 0 is known.
Ints CheckedAxes(OpContext& op) {
  Ints axes = KnownElements(op, 1);
  if (!op.In(0).ranked()) return axes;
  for (int64_t& axis : axes) axis = op.Axis(axis, op.In(0).rank(), 0).value_or(axis);
  return axes;
}

void AxesInRange(OpContext& op) { CheckedAxes(op); }
void DistinctAxes(OpContext& op) { ExpectDistinct(op, 1, CheckedAxes(op), "axis"); }

void ReversedAxes(OpContext& op) {
  if (op.In(0).rank() != 0 && op.In(0).count() != 0) DistinctAxes(op);
}

void NonEmptyAxis(OpContext& op) {
  for (const int64_t axis : CheckedAxes(op)) {
    if (op.In(0)[axis] == 0) op.Fail(fmt::format("cannot reduce the empty axis {}", axis), {0});
  }
}

void RolledAxes(OpContext& op) {
  if (!op.In(0).ranked()) return;
  for (const int64_t axis : KnownElements(op, 2)) op.Axis(axis, op.In(0).rank(), 0);
}

void TransposedAxes(OpContext& op) {
  op.In(1, 1);
  op.ExpectDim(op.In(1), 0, op.In(0).rank());
  Ints axes = KnownElements(op, 1);
  for (int64_t& axis : axes) axis = op.Axis(axis, op.In(1)[0], 1).value_or(axis);
  ExpectDistinct(op, 1, axes, "axis");
}

void WholePermutation(OpContext& op) {
  ExpectIndices(op, 0, op.In(0)[0]);
  ExpectDistinct(op, 0, KnownElements(op, 0), "index");
}

void SequenceLengths(OpContext& op) {
  const int64_t sequence = op.IntAttr("seq_dim");
  const int64_t batch = op.IntAttr("batch_dim");
  if (sequence < 0 || batch < 0 || sequence == batch) {
    op.FailAttr("seq_dim", fmt::format("needs seq_dim and batch_dim to differ and not be negative, "
                                       "but gets {} and {}",
                                       sequence, batch));
    return;
  }
  ExpectIndices(op, 1, DimSum(op.In(0)[sequence], 1), "length");
}

void GatheredIndices(OpContext& op) {
  const Dims params = op.In(0);
  const std::optional<int64_t> axis = op.input_count() > 2 ? op.Number(2) : 0;
  const int64_t written = op.IntAttr("batch_dims");
  const int64_t rank = op.In(1).rank();
  const int64_t batch_dims = written < 0 && rank >= 0 ? written + rank : written;
  if (rank >= 0 && (batch_dims < 0 || batch_dims > rank)) {
    op.FailAttr("batch_dims", fmt::format("cannot use batch_dims {} at rank {}", written, rank),
                {1});
  } else if (axis && *axis >= 0 && batch_dims > *axis) {
    op.FailAttr("batch_dims",
                fmt::format("has {} batch dimensions, so its axis cannot be {}", batch_dims, *axis),
                {1});
  }
  if (params.count() != 0) ExpectIndices(op, 1, axis ? params[*axis] : kUnknownDim);
}

// Checks the rows of input `indices`, each of which selects a slice of `shape`.
void ExpectCoordinates(OpContext& op, int64_t indices, const Dims& shape) {
  const std::span<const int64_t> elements = op.Input(indices)->elements;
  const Dim width = op.In(indices)[-1];
  const std::string_view policy = op.StringAttr("bad_indices_policy");
  if (!policy.empty() && policy != "DEFAULT" && policy != "ERROR" && policy != "IGNORE") {
    op.FailAttr("bad_indices_policy",
                "needs the bad_indices_policy to be DEFAULT, ERROR, IGNORE or empty");
  }
  if (width < 1 || policy == "IGNORE") return;
  for (int64_t i = 0; i < std::ssize(elements); ++i) {
    const Dim size = shape[i % width];
    if (elements[i] == kUnknownElement || (elements[i] >= 0 && (size < 0 || elements[i] < size)))
      continue;
    op.Fail(fmt::format("cannot use index {} in dimension {} of {}", elements[i], i % width,
                        ToString(shape)),
            {indices});
  }
}

void CoordinatesInInput(OpContext& op) { ExpectCoordinates(op, 1, op.In(0)); }

void CoordinatesInShape(OpContext& op) {
  ExpectIndices(op, 2, kUnknownDim, "size");
  ExpectCoordinates(op, 0, op.AsShape(2));
}

void SortedSegments(OpContext& op) {
  op.MergeDim(op.In(0), 0, op.In(1), 0);
  ExpectIndices(op, 1, kUnknownDim, "segment id");
  if (!std::ranges::is_sorted(KnownElements(op, 1))) op.Fail("needs sorted segment ids", {1});
}

// A negative id is valid, and drops its row.
void UnsortedSegments(OpContext& op) {
  const std::optional<int64_t> count = op.Number(2);
  if (!count || op.In(0).count() == 0) return;
  for (const int64_t id : KnownElements(op, 1)) {
    if (id >= *count) op.Fail(fmt::format("has {} segments, but gets the id {}", *count, id), {1});
  }
}

void ClassLabels(OpContext& op) { ExpectIndices(op, 1, op.In(0)[1], "label"); }

void ListIndices(OpContext& op) {
  const Dim length = op.BoolAttr("resize_if_index_out_of_bounds") ? kUnknownDim : ListLength(op);
  for (const int64_t index : KnownElements(op, 1)) {
    if (length < 0 || (index >= 0 && index < length)) continue;
    op.Fail(fmt::format("cannot use index {} in a list of length {}", index, length), {0});
  }
}

void StackedLength(OpContext& op) {
  const int64_t wanted = op.IntAttr("num_elements");
  const Dim length = ListLength(op);
  if (wanted < 0 || length < 0 || wanted == length) return;
  op.FailAttr("num_elements",
              fmt::format("has num_elements {}, but its list has length {}", wanted, length), {0});
}

void NonEmptyList(OpContext& op) {
  if (ListLength(op) == 0) op.Fail("cannot pop from an empty list", {0});
}

void NewLength(OpContext& op) { op.AsDim(1); }

constexpr ShapeFunction kIndexChecks[] = {
    {"Sum Prod Mean Max Min All Any EuclideanNorm ReduceJoin", DistinctAxes},
    {"ReverseV2", ReversedAxes},
    {"ArgMax ArgMin", NonEmptyAxis},
    {"Cumsum Cumprod CumulativeLogsumexp", "_ [] ->", AxesInRange},
    {"Roll", RolledAxes},
    {"Transpose ConjugateTranspose", TransposedAxes},
    {"InvertPermutation", WholePermutation},
    {"ReverseSequence", SequenceLengths},
    {"Gather", GatheredIndices},
    {"GatherV2", "_ _ [] ->", GatheredIndices},
    {"GatherNd TensorScatterUpdate TensorScatterAdd", CoordinatesInInput},
    {"ScatterNd", CoordinatesInShape},
    {"SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", SortedSegments},
    {"UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd",
     UnsortedSegments},
    {"SparseSoftmaxCrossEntropyWithLogits", ClassLabels},
    {"TensorListGetItem TensorListSetItem TensorListGather", ListIndices},
    {"TensorListStack", StackedLength},
    {"TensorListPopBack", NonEmptyList},
    {"TensorListReserve TensorListResize", "_ [] ->", NewLength},
};

}  // namespace

ShapeFunctions IndexChecks() { return kIndexChecks; }

}  // namespace graphdef::shapes
