// Shape functions for sparse tensors, which a graph represents as three dense tensors.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void SparseDenseMatMul(OpContext& op) {
  const Dims a = op.WithRank(op.AsShape(2), 2);
  const Dims b = op.In(3, 2);
  const bool adjoint_a = op.BoolAttr("adjoint_a");
  const bool adjoint_b = op.BoolAttr("adjoint_b");
  op.MergeDim(a, adjoint_a ? 0 : 1, b, adjoint_b ? 1 : 0);
  op.Set(0, Dims{a[adjoint_a ? 1 : 0], b[adjoint_b ? 0 : 1]});
}

void SparseToDense(OpContext& op) {
  const Dim rank = op.In(1, 1)[0];
  op.Set(0, op.Constant(1) || op.MayDeduce() ? op.AsShape(1) : Dims::OfRank(rank));
}

void FillEmptyRows(OpContext& op) { op.Set(2, Dims{op.AsShape(2)[0]}); }

// Sets the indices, the values and the dense shape of each sparse output.
void SetSparse(OpContext& op, Dim count, Dim rank) {
  const int64_t tensors = op.output_count() / 3;
  if (op.output_count() > op.settable_outputs()) return;
  for (int64_t i = 0; i < tensors; ++i) {
    op.Set(i, Dims{count, rank});
    op.Set(tensors + i, Dims{count});
  }
  if (op.name() != "SparseSlice" && op.name() != "SparseSplit") op.SetOthers(Dims{rank});
}

void SparseSlice(OpContext& op) { SetSparse(op, kUnknownDim, op.In(2).count()); }
void SparseSplit(OpContext& op) { SetSparse(op, kUnknownDim, op.In(3).count()); }

void SparseConcat(OpContext& op) {
  const int64_t tensors = op.input_count() / 3;
  Dim count = 0;
  for (int64_t i = 0; i < tensors; ++i) {
    count = DimSum(count, op.MergeDim(op.In(i), 0, op.In(tensors + i), 0));
  }
  op.Refine(0, Dims{count, kUnknownDim});
  op.Refine(1, Dims{count});
}

void SparseReduce(OpContext& op) {
  const std::optional<Ints> sizes = op.Constant(2);
  const std::optional<Ints> axes = op.Constant(3);
  if (!sizes || !axes || sizes->empty()) return;
  const int64_t rank = std::ssize(*sizes);
  std::vector<bool> reduced(rank);
  for (const int64_t axis : *axes) {
    if (axis >= -rank) reduced[(axis + rank) % rank] = true;
  }
  std::vector<Dim> kept;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (reduced[axis] && !op.BoolAttr("keep_dims")) continue;
    kept.push_back(reduced[axis] ? 1 : std::max((*sizes)[axis], kUnknownDim));
  }
  op.Set(0, Dims(std::move(kept)));
}

void SparseBincount(OpContext& op) {
  const Dim size = op.AsDim(3);
  const std::optional<Ints> sizes = op.Constant(2);
  if (size < 0 || !sizes) return;
  if (sizes->empty() || sizes->size() > 2) {
    op.Fail(fmt::format("needs rank 1 or 2, but gets the shape {}", ToString(*sizes)), {2});
    return;
  }
  op.Set(0, sizes->size() == 1 ? Dims{size} : Dims{std::max(sizes->front(), kUnknownDim), size});
}

void DenseCount(OpContext& op) {
  const bool has_weights = op.In(1).count() != 0;
  SetSparse(op, kUnknownDim, (has_weights ? op.Merge(op.In(0), op.In(1)) : op.In(0)).rank());
}

void RaggedCount(OpContext& op) { SetSparse(op, kUnknownDim, DimSum(op.In(1).rank(), 1)); }

// The operands of a set operation have the same rank. `first` and `second` are the inputs that give
// it: a dense set, or the dense shape of a sparse one.
void SetOperation(OpContext& op) {
  const int64_t first = op.name().starts_with("Dense") ? 0 : 2;
  const int64_t second = op.input_count() - 1;
  const Dim a = first == 0 ? op.In(first).rank() : op.In(first)[0];
  const Dim b = second == 1 ? op.In(second).rank() : op.In(second)[0];
  const Dim rank = a >= 0 ? a : b;
  if (a >= 0 && b >= 0 && a != b) {
    op.Fail(fmt::format("needs sets of equal rank, but gets {} and {}", a, b), {first, second});
  } else if (rank >= 0 && rank < 2 && (a >= 0 || op.input_count() != 4)) {
    op.Fail(fmt::format("needs sets of rank 2 or more, but gets rank {}", rank), {first, second});
  }
  SetSparse(op, kUnknownDim, rank);
}

void RaggedToSparse(OpContext& op) {
  const Dims values = op.In(op.input_count() - 1);
  SetSparse(op, values.count(), DimSum(values.rank(), op.input_count() - 1));
}

constexpr ShapeFunction kSparseOps[] = {
    {"SparseToDense", SparseToDense},
    {"SparseTensorDenseMatMul", "[?,?] [?] -> _", SparseDenseMatMul},
    {"SparseFillEmptyRows", "[n,r] [n] [r] [] -> [?,r] [?] [?] [n]", FillEmptyRows},
    {"SparseSlice", SparseSlice},
    {"SparseSplit", SparseSplit},
    {"SparseConcat", "[?,r] [?] [s] -> [?,r] [?] [s]", SparseConcat},
    {"SparseReduceSum SparseReduceMax", SparseReduce},
    {"SparseBincount", SparseBincount},
    {"DenseCountSparseOutput", DenseCount},
    {"RaggedCountSparseOutput", RaggedCount},
    {"DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation", SetOperation},
    {"RaggedTensorToSparse", RaggedToSparse},
};

}  // namespace

ShapeFunctions SparseOps() { return kSparseOps; }

}  // namespace graphdef::shapes
