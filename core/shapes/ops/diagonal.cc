// Shape functions for ops that read, write or make the diagonals of matrices.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// A range of diagonals. The main one is 0, and those above it are positive.
struct Band {
  int64_t lowest = 0;
  int64_t highest = 0;

  // Several diagonals are stacked in a dimension of their own, and a single one is not.
  Dims stack() const { return lowest == highest ? Dims::Scalar() : Dims{highest - lowest + 1}; }
};

// Reads the input `k`. The first versions of these ops have none, and use the main diagonal.
std::optional<Band> BandOf(OpContext& op, int64_t input) {
  if (input >= op.input_count()) return Band();
  const std::optional<Ints> k = op.Constant(input);
  if (!k) return std::nullopt;
  if (k->empty() || k->size() > 2 || k->front() > k->back()) {
    op.Fail(fmt::format("needs one diagonal or a range [low,high], but gets {}", ToString(*k)),
            {input});
    return std::nullopt;
  }
  return Band{k->front(), k->back()};
}

// Returns the length of the band's longest diagonal in the matrices of input 0.
Dim LongestDiagonal(OpContext& op, const Band& band) {
  const Dim rows = op.In(0)[-2];
  const Dim columns = op.In(0)[-1];
  if (rows < 0 || columns < 0) return kUnknownDim;
  for (const int64_t diagonal : {band.lowest, band.highest}) {
    if (diagonal != 0 && (diagonal <= -rows || diagonal >= columns)) {
      op.Fail(
          fmt::format("finds no diagonal {} in {} rows and {} columns", diagonal, rows, columns),
          {0});
      return kUnknownDim;
    }
  }
  return std::min(rows + std::min<Dim>(band.highest, 0), columns - std::max<Dim>(band.lowest, 0));
}

void MatrixDiagPart(OpContext& op) {
  const Dims input = op.InAtLeast(0, 2);
  if (!input.ranked()) return;
  if (const std::optional<Band> band = BandOf(op, 1)) {
    const bool is_empty = op.input_count() == 1 && (input[-2] == 0 || input[-1] == 0);
    op.Set(0, input.Before(-2) + band->stack() + Dims{is_empty ? 0 : LongestDiagonal(op, *band)});
  }
}

void MatrixDiagV2(OpContext& op) {
  const Dims input = op.InAtLeast(0, 1);
  const std::optional<Band> band = input.ranked() ? BandOf(op, 1) : std::nullopt;
  if (!band || input.rank() <= band->stack().rank()) return;
  const Dims batch = input.Before(-1 - band->stack().rank());
  op.Merge(input.Before(-1).From(batch.rank()), band->stack());

  // A size of -1 asks for the smallest that fits, and two of them for a square.
  const Dim least_rows = DimSum(input[-1], -std::min<Dim>(band->highest, 0));
  const Dim least_columns = DimSum(input[-1], std::max<Dim>(band->lowest, 0));
  const std::optional<int64_t> given_rows = op.Number(2);
  const std::optional<int64_t> given_columns = op.Number(3);
  Dim rows = std::max(given_rows.value_or(kUnknownDim), kUnknownDim);
  Dim columns = std::max(given_columns.value_or(kUnknownDim), kUnknownDim);
  if (given_rows == -1 && given_columns == -1) {
    rows = columns = std::max(least_rows, least_columns);
  } else if (given_rows && given_columns) {
    if (given_rows == -1) rows = least_rows;
    if (given_columns == -1) columns = least_columns;
  }
  const bool is_too_small = (given_rows.value_or(-1) != -1 && rows < least_rows) ||
                            (given_columns.value_or(-1) != -1 && columns < least_columns);
  if (input[-1] >= 0 && (is_too_small || (rows > least_rows && columns > least_columns))) {
    op.Fail(fmt::format("needs at least {} rows and {} columns, and exactly one or both of these",
                        least_rows, least_columns),
            {0});
  }
  op.Set(0, batch + Dims{rows, columns});
}

void MatrixSetDiag(OpContext& op) {
  Dims shape = op.InAtLeast(0, 2);
  Dims diagonals = op.InAtLeast(1, 1);
  const std::optional<Band> band = BandOf(op, 2);
  op.Set(0, shape);
  if (!band) return;
  const int64_t inner = 1 + band->stack().rank();
  if (shape.ranked()) diagonals = op.In(1, shape.rank() - 2 + inner);
  const Dim length = LongestDiagonal(op, *band);
  if (op.input_count() == 2) op.ExpectDim(diagonals, -1, length);
  if (!shape.is_full()) op.Set(0, op.Merge(shape, diagonals.Before(-inner) + Dims::OfRank(2)));
}

void DiagPart(OpContext& op) {
  const Dims input = op.In(0);
  if (!input.ranked()) return;
  if (input.rank() == 0 || input.rank() % 2 != 0) {
    op.Fail(fmt::format("needs an even rank of 2 or more, but gets rank {}", input.rank()), {0});
    return;
  }
  op.Set(0, op.Merge(input.Before(input.rank() / 2), input.From(input.rank() / 2)));
}

constexpr ShapeFunction kDiagonalOps[] = {
    {"Diag", "[n,S] -> [n,S,n,S]"},
    {"DiagPart", DiagPart},
    {"MatrixDiag", "[S,n] -> [S,n,n]"},
    {"MatrixDiagV2 MatrixDiagV3", MatrixDiagV2},
    {"MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", MatrixDiagPart},
    {"MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", MatrixSetDiag},
};

}  // namespace

ShapeFunctions DiagonalOps() { return kDiagonalOps; }

}  // namespace graphdef::shapes
