// Shape functions for CSR sparse matrices. One is a scalar handle that records the dense shape of a
// matrix, or of a batch of matrices.
#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

Dims AsMatrices(OpContext& op, const Dims& shape) {
  if (shape.rank() > 3) op.Fail("needs a matrix or a batch of matrices", {shape.origin});
  return op.WithRankAtLeast(shape, 2);
}

Dims CsrInput(OpContext& op, int64_t input) {
  op.In(input, 0);
  op.ExpectKnown(false, input, "the shape of the sparse matrix");
  return AsMatrices(op, op.Contents(input));
}

void SetCsr(OpContext& op, const Dims& shape) {
  op.SetHandle(0, shape, op.type().Type(op.type().Find("type") != nullptr ? "type" : "T"));
}

void CsrFromShape(OpContext& op) {
  const int64_t input = op.input_count() - 1;
  op.ExpectKnown(op.In(input)[0] >= 0, input, "the rank of the matrix");
  if (input > 0) op.ExpectKnown(op.In(0)[1] >= 0, 0, "the rank of the matrix");
  SetCsr(op, AsMatrices(op, op.AsShape(input)));
}

void CsrFromDense(OpContext& op) {
  op.ExpectKnown(op.In(0).ranked(), 0, "the rank of the matrix");
  op.ExpectKnown(op.In(1)[1] >= 0, 1, "the rank of the matrix");
  op.ExpectDim(op.In(1, 2), 1, op.In(0).rank());
  SetCsr(op, AsMatrices(op, op.In(0)));
}

void CsrToDense(OpContext& op) { op.Set(0, CsrInput(op, 0)); }

void CsrToSparseTensor(OpContext& op) {
  const Dim rank = CsrInput(op, 0).rank();
  op.Set(0, Dims{kUnknownDim, rank});
  op.Set(2, Dims{rank});
}

void CsrComponents(OpContext& op) { op.Set(0, Dims{DimSum(CsrInput(op, 0)[-2], 1)}); }
void CsrCount(OpContext& op) { op.Set(0, CsrInput(op, 0).Before(-2)); }
void SameCsr(OpContext& op) { SetCsr(op, CsrInput(op, 0)); }

void CsrElementwise(OpContext& op) {
  const Dims first = CsrInput(op, 0);
  SetCsr(op, op.Merge(first, CsrInput(op, 1)));
}

Dims SwapRowsAndColumns(const Dims& shape) { return shape.With(-2, shape[-1]).With(-1, shape[-2]); }
void CsrTranspose(OpContext& op) { SetCsr(op, SwapRowsAndColumns(CsrInput(op, 0))); }

void CsrMatMul(OpContext& op) {
  const bool is_sparse = op.name() == "SparseMatrixSparseMatMul";
  Dims a = CsrInput(op, 0);
  Dims b = is_sparse ? CsrInput(op, 1) : AsMatrices(op, op.In(1));
  if (op.BoolAttr("transpose_a") || op.BoolAttr("adjoint_a")) a = SwapRowsAndColumns(a);
  if (op.BoolAttr("transpose_b") || op.BoolAttr("adjoint_b")) b = SwapRowsAndColumns(b);
  op.MergeDim(a, -1, b, -2);
  const Dims matrix{a[-2], b[-1]};
  if (is_sparse) {
    SetCsr(op, op.Broadcast(a.Before(-2), b.Before(-2)) + matrix);
    return;
  }
  // Newer releases broadcast the batches, and older ones need them equal.
  op.Set(0, op.Broadcast(a.Before(-2), b.Before(-2)) +
                (op.BoolAttr("transpose_output") ? SwapRowsAndColumns(matrix) : matrix));
}

void CsrOrdering(OpContext& op) {
  const Dims shape = CsrInput(op, 0);
  op.MergeDim(shape, -2, shape, -1);
  op.Set(0, shape.Before(-1));
}

void CsrCholesky(OpContext& op) {
  const Dims shape = CsrInput(op, 0);
  op.Merge(shape.Before(-2) + Dims{op.MergeDim(shape, -2, shape, -1)}, op.In(1));
  SetCsr(op, shape);
}

constexpr ShapeFunction kCsrOps[] = {
    {"SparseTensorToCSRSparseMatrix", "[n,r] [n] [r] ->", CsrFromShape},
    {"SparseMatrixZeros", CsrFromShape},
    {"DenseToCSRSparseMatrix", CsrFromDense},
    {"CSRSparseMatrixToDense", CsrToDense},
    {"CSRSparseMatrixToSparseTensor", "-> _ [?] _", CsrToSparseTensor},
    {"CSRSparseMatrixComponents", "_ [] -> [?]", CsrComponents},
    {"SparseMatrixNNZ", CsrCount},
    {"SparseMatrixMul SparseMatrixSoftmax", SameCsr},
    {"SparseMatrixAdd", "_ _ [] [] ->", CsrElementwise},
    {"SparseMatrixSoftmaxGrad", CsrElementwise},
    {"SparseMatrixTranspose", CsrTranspose},
    {"SparseMatrixMatMul SparseMatrixSparseMatMul", CsrMatMul},
    {"SparseMatrixOrderingAMD", CsrOrdering},
    {"SparseMatrixSparseCholesky", CsrCholesky},
};

}  // namespace

ShapeFunctions CsrOps() { return kCsrOps; }

}  // namespace graphdef::shapes
