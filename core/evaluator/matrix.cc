// Kernels for matrix products.
#include <Eigen/Core>

#include "core/evaluator/kernel.h"

namespace graphdef::evaluator {
namespace {

// Larger products are left to the runtime, since folding them would take seconds.
constexpr double kMaxMultiplyAdds = 2e9;

// Returns matrix number `index` of a batch, whose last two dimensions are the rows and columns.
Eigen::MatrixXd MatrixAt(const Constant& batch, int64_t index, bool is_transposed) {
  const int64_t rows = batch.sizes[batch.rank() - 2];
  const int64_t columns = batch.sizes.back();
  Eigen::MatrixXd matrix(is_transposed ? columns : rows, is_transposed ? rows : columns);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      (is_transposed ? matrix(column, row) : matrix(row, column)) =
          batch.Real((index * rows + row) * columns + column);
    }
  }
  return matrix;
}

std::span<const int64_t> BatchSizes(const Constant& batch) {
  return std::span(batch.sizes).first(batch.rank() - 2);
}

bool MatMul(KernelContext& context) {
  const Constant& a = context.in(0);
  const Constant& b = context.in(1);
  Constant& out = context.out();
  if (!IsReal(out.dtype) || ElementSize(out.dtype) == 2 || a.rank() < 2 || b.rank() < 2 ||
      out.rank() < 2 || out.count() == 0) {
    return false;
  }
  const Sizes batches(BatchSizes(out).begin(), BatchSizes(out).end());
  if (!BroadcastsTo(BatchSizes(a), batches) || !BroadcastsTo(BatchSizes(b), batches)) return false;
  context.is_exact = false;
  StridedIndex left = StridedIndex::Broadcasting(BatchSizes(a), batches);
  StridedIndex right = StridedIndex::Broadcasting(BatchSizes(b), batches);
  for (int64_t next = 0; next < out.count(); left.Next(), right.Next()) {
    const Eigen::MatrixXd x =
        MatrixAt(a, left.position(), context.Flag("transpose_a") || context.Flag("adj_x"));
    const Eigen::MatrixXd y =
        MatrixAt(b, right.position(), context.Flag("transpose_b") || context.Flag("adj_y"));
    if (x.cols() != y.rows() || x.rows() != out.sizes[out.rank() - 2] ||
        y.cols() != out.sizes.back() ||
        static_cast<double>(out.count()) * static_cast<double>(x.cols()) > kMaxMultiplyAdds) {
      return false;
    }
    const Eigen::MatrixXd product = x * y;
    if (product.hasNaN()) return false;
    for (int64_t row = 0; row < product.rows(); ++row) {
      for (int64_t column = 0; column < product.cols(); ++column) {
        out.SetReal(next++, product(row, column));
      }
    }
  }
  return true;
}

constexpr Kernel kMatrixKernels[] = {{"BatchMatMul BatchMatMulV2 MatMul", MatMul}};

}  // namespace

Kernels MatrixKernels() { return kMatrixKernels; }

}  // namespace graphdef::evaluator
