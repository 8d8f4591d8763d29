// Shape functions for reductions.
#include "core/evaluator/integer_arithmetic.h"
#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

using evaluator::ApplyBinary;
using evaluator::Narrowed;

// Constant-folds a reduction whose output has a single element.
void FoldWhole(OpContext& op, const Dims& shape) {
  constexpr std::pair<std::string_view, std::string_view> kCombiners[] = {
      {"Sum", "Add"},     {"Prod", "Mul"},       {"Max", "Maximum"},
      {"Min", "Minimum"}, {"All", "LogicalAnd"}, {"Any", "LogicalOr"},
  };
  const std::optional<Ints> elements = op.Constant(0);
  if (!elements || shape.count() != 1) return;
  for (const auto& [reduction, combiner] : kCombiners) {
    if (reduction != op.name() || (elements->empty() && reduction != "Prod")) continue;
    int64_t total = elements->empty() ? 1 : elements->front();
    for (size_t i = 1; i < elements->size(); ++i) {
      total = ApplyBinary(combiner, total, (*elements)[i]);
    }
    op.Set(0, shape, {Narrowed(total, op.type().outputs.TypeAt(0))});
  }
}

void Reduce(OpContext& op) {
  // Before this GraphDef version, the axes input could have any rank.
  constexpr int32_t kAxesAreAVectorSince = 21;
  if (op.producer() >= kAxesAreAVectorSince) op.InAtMost(1, 1);
  const Dims input = op.In(0);
  const bool keep = op.BoolAttr("keep_dims");
  const std::optional<Ints> axes = op.Constant(1);
  if (!input.ranked()) return;
  if (!axes) {
    if (keep) op.Set(0, Dims::OfRank(input.rank()));
    return;
  }
  std::vector<bool> reduced(input.rank());
  for (const int64_t given : *axes) {
    if (const auto axis = op.Axis(given, input.rank(), 0)) reduced[*axis] = true;
  }
  std::vector<Dim> sizes;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    if (keep || !reduced[axis]) sizes.push_back(reduced[axis] ? 1 : input[axis]);
  }
  const Dims shape(std::move(sizes));
  op.Set(0, shape);
  FoldWhole(op, shape);
}

void ArgExtreme(OpContext& op) {
  op.In(1, 0);
  const Dims input = op.In(0);
  if (!input.ranked()) return;
  const std::optional<int64_t> given = op.Number(1);
  if (input.rank() <= 1 || !given) {
    op.Set(0, Dims::OfRank(std::max<int64_t>(input.rank() - 1, 0)));
  } else if (const std::optional<int64_t> axis = op.Axis(*given, input.rank(), 0)) {
    op.Set(0, input.Before(*axis) + input.From(*axis + 1));
  }
}

void DenseBincount(OpContext& op) {
  const Dims input = op.InAtMost(0, 2);
  const Dim size = op.AsDim(1);
  if (input.rank() > 0) op.Set(0, input.Before(-1) + Dims{size});
}

void Histogram(OpContext& op) {
  if (op.Number(2) == 0) op.Fail("needs at least one bin", {2});
}

constexpr ShapeFunction kReductionOps[] = {
    {"Sum Prod Mean Max Min All Any EuclideanNorm ReduceJoin", Reduce},
    {"ArgMax ArgMin", ArgExtreme},
    {"DenseBincount", DenseBincount},
    {"HistogramFixedWidth", "_ [2] #n -> [n]", Histogram},
};

}  // namespace

ShapeFunctions ReductionOps() { return kReductionOps; }

}  // namespace graphdef::shapes
