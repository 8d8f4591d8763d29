// Shape functions for matrix products, decompositions and Fourier transforms.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/shapes/ops/families.h"
#include "core/shapes/pattern.h"
#include "core/text/split.h"

namespace graphdef::shapes {
namespace {

Dims MatrixProduct(OpContext& op, const Dims& a, bool transpose_a, const Dims& b,
                   bool transpose_b) {
  const Dim inner_a = a[transpose_a ? -2 : -1];
  const Dim inner_b = b[transpose_b ? -1 : -2];
  if (inner_a >= 0 && inner_b >= 0 && inner_a != inner_b) {
    op.Fail(fmt::format("needs equal inner dimensions, but gets {} and {}", inner_a, inner_b),
            {0, 1});
  }
  return {a[transpose_a ? -1 : -2], b[transpose_b ? -2 : -1]};
}

void MatMul(OpContext& op) {
  const Dims a = op.In(0, 2);
  const Dims b = op.In(1, 2);
  op.Set(0, MatrixProduct(op, a, op.BoolAttr("transpose_a"), b, op.BoolAttr("transpose_b")));
}

void BatchMatMul(OpContext& op) {
  const Dims a = op.InAtLeast(0, 2);
  const Dims b = op.InAtLeast(1, 2);
  const Dims matrix = MatrixProduct(op, a, op.BoolAttr("adj_x"), b, op.BoolAttr("adj_y"));
  const Dims batch = op.name() == "BatchMatMul" ? op.Merge(a.Before(-2), b.Before(-2))
                                                : op.Broadcast(a.Before(-2), b.Before(-2));
  op.Set(0, batch + matrix);
}

// Returns the axis labels of one Einsum operand, with `...` shortened to `.`.
std::string Labels(std::string_view subscripts) {
  std::string labels(subscripts);
  if (const size_t dots = labels.find("..."); dots != std::string::npos) labels.erase(dots, 2);
  return labels;
}

void Einsum(OpContext& op) {
  const std::string_view equation = op.StringAttr("equation");
  const size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos || equation.size() > 3 * kMaxRank) return;
  std::string_view operands = equation.substr(0, arrow);
  if (std::ranges::count(operands, ',') + 1 != op.input_count()) return;
  std::map<char, Dims> sizes;  // each size is a rank-1 Dims, which records its `origin`
  Dims batch = Dims::Scalar();
  for (int64_t input = 0; input < op.input_count(); ++input) {
    const std::string labels = Labels(TakeUntil(operands, ','));
    const int64_t count = std::ssize(labels);
    const int64_t dots = std::ranges::find(labels, '.') - labels.begin();
    if (std::ranges::count(labels, '.') > 1) return;
    if (dots == count && op.In(input).ranked()) op.In(input, count);
    const Dims shape = op.InAtLeast(input, count - 1);
    for (int64_t i = 0; i < count; ++i) {
      if (i == dots) {
        const Dims own = shape.Before(shape.rank() - (count - 1 - i)).From(i);
        batch = batch.rank() == 0 ? own : op.Broadcast(batch, own);
        continue;
      }
      Dims size{shape[i < dots ? i : i - count]};
      size.origin = input;
      Dims& known = sizes[labels[i]];
      op.MergeDim(known, 0, size, 0);
      if (known[0] < 0) known = size;
    }
  }
  Dims shape = Dims::Scalar();
  for (const char label : Labels(equation.substr(arrow + 2))) {
    shape = shape + (label == '.' ? batch : sizes[label]);
  }
  op.Set(0, shape);
}

Dim Smaller(Dim a, Dim b) { return a == 0 || b == 0 ? 0 : std::min(a, b); }

void TriangularSolve(OpContext& op) {
  const Dims matrix = op.InAtLeast(0, 2);
  const Dims right = op.InAtLeast(1, 2);
  const bool is_banded = op.name().starts_with("Banded");
  if (is_banded && matrix[-1] >= 0 && matrix[-2] > matrix[-1]) {
    op.Fail(fmt::format("cannot fit {} bands into a matrix of size {}", matrix[-2], matrix[-1]),
            {0});
  }
  const Dims size{is_banded ? matrix[-1] : op.MergeDim(matrix, -2, matrix, -1)};
  op.Set(0, op.Broadcast(matrix.Before(-2), right.Before(-2)) +
                Dims{op.MergeDim(size, 0, right, -2), right[-1]});
}

void Decompose(OpContext& op) {
  const Dims input = op.InAtLeast(0, 2);
  const Dims batch = input.Before(-2);
  const Dim rows = input[-2];
  const Dim columns = input[-1];
  const Dim least = Smaller(rows, columns);
  const bool full = op.BoolAttr("full_matrices");
  if (op.name() == "Qr") {
    op.Set(0, batch + Dims{rows, full ? rows : least});
    op.Set(1, batch + Dims{full ? rows : least, columns});
    return;
  }
  const bool vectors = op.BoolAttr("compute_uv");
  op.Set(0, batch + Dims{least});
  op.Set(1, vectors ? batch + Dims{rows, full ? rows : least} : Dims{0});
  op.Set(2, vectors ? batch + Dims{columns, full ? columns : least} : Dims{0});
}

void Eigenvectors(OpContext& op) {
  if (!op.BoolAttr("compute_v")) op.Set(1, Dims{0});
}

void RealFft(OpContext& op) {
  const int64_t rank = op.name().ends_with("3D") ? 3 : op.name().ends_with("2D") ? 2 : 1;
  const Dims input = op.InAtLeast(0, rank);
  op.ExpectDim(op.In(1, 1), 0, rank);
  Dims lengths = Dims::OfRank(rank);
  if (const std::optional<Ints> given = op.Constant(1); given && !op.failed()) {
    for (int64_t i = 0; i < rank; ++i) {
      lengths = lengths.With(i, std::max((*given)[i], kUnknownDim));
    }
  }
  if (op.name().starts_with('R') && lengths[-1] > 0) {
    lengths = lengths.With(-1, lengths[-1] / 2 + 1);
  }
  op.Set(0, input.Before(-rank) + lengths);
}

constexpr ShapeFunction kMatrixOps[] = {
    {"MatMul RiscDot SparseMatMul _FusedMatMul", MatMul},
    {"QuantizedMatMul QuantizedMatMulWithBias QuantizedMatMulWithBiasAndDequantize "
     "QuantizedMatMulWithBiasAndRelu QuantizedMatMulWithBiasAndReluAndRequantize "
     "QuantizedMatMulWithBiasAndRequantize",
     MatMul},
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3", BatchMatMul},
    {"Einsum", Einsum},
    {"Cross", "[S,3] [S,3] -> [S,3]"},
    {"Cholesky CholeskyGrad MatrixInverse MatrixLogarithm MatrixSquareRoot", "[S,n,n] -> [S,n,n]"},
    {"Lu", "[S,n,n] -> [S,n,n] [S,n]"},
    {"SelfAdjointEigV2 Eig", "[S,n,n] -> [S,n] [S,n,n]", Eigenvectors},
    {"MatrixSolve", "[S,n,n] [S,n,k] -> [S,n,k]"},
    {"MatrixSolveLs", "[S,m,n] [S,m,k] [] -> [S,n,k]"},
    {"MatrixTriangularSolve BandedTriangularSolve", TriangularSolve},
    {"TridiagonalSolve", "[S,3,m] [S,m,?] ->"},
    {"Qr Svd", Decompose},
    {"RFFT RFFT2D RFFT3D IRFFT IRFFT2D IRFFT3D", RealFft},
};

}  // namespace

ShapeFunctions MatrixOps() { return kMatrixOps; }

}  // namespace graphdef::shapes
