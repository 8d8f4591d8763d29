// Shape functions for ops that create a tensor: constants, placeholders and random numbers.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/evaluator/integer_arithmetic.h"
#include "core/shapes/ops/families.h"
#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

using evaluator::ApplyBinary;
using evaluator::ApplyUnary;
using evaluator::Narrowed;

// Before this GraphDef version, `shape {}` on a placeholder meant an unknown shape.
constexpr int32_t kScalarPlaceholderVersion = 22;

void Const(OpContext& op) {
  const Tensor* tensor = op.type().TensorAttr("value");
  if (tensor == nullptr || !IsValidShape(tensor->shape)) return;
  const Dims shape = tensor->shape.unknown_rank ? Dims::Scalar() : Dims(tensor->shape);
  if (!shape.is_full()) return;
  const bool usable = tensor->integers && tensor->dtype == op.type().Type("dtype");
  op.Set(0, op.values().Get(shape, usable ? *tensor->integers : std::span<const int64_t>()));
}

void Placeholder(OpContext& op) {
  const Dims shape = op.ShapeAttr("shape");
  const bool is_declared = shape.rank() != 0 || op.producer() >= kScalarPlaceholderVersion;
  op.Set(0, op.values().Get(is_declared ? shape : Dims(), {}, {}, /*is_placeholder=*/true));
}

void PlaceholderWithDefault(OpContext& op) {
  const Dims shape = op.ShapeAttr("shape");
  if (!Merged(op.In(0), shape)) {
    op.FailAttr("shape", fmt::format("needs a default of shape {}", ToString(shape)), {0});
  }
  op.Set(0, shape);
}

int64_t AsElement(Dim size, const OpContext& op) {
  return size < 0 ? kUnknownElement : Narrowed(size, op.type().outputs.TypeAt(0));
}

void SetToShape(OpContext& op, int64_t output, const Dims& shape) {
  Ints sizes = shape.sizes();
  for (int64_t& size : sizes) size = AsElement(size, op);
  op.Set(output, Dims{shape.rank()}, sizes);
}

void ShapeOf(OpContext& op) {
  for (int64_t i = 0; i < op.input_count(); ++i) SetToShape(op, i, op.In(i));
}

void VariableShape(OpContext& op) { SetToShape(op, 0, op.Contents(0)); }
void Size(OpContext& op) { op.Set(0, Dims::Scalar(), {AsElement(op.In(0).count(), op)}); }
void Rank(OpContext& op) { op.Set(0, Dims::Scalar(), {AsElement(op.In(0).rank(), op)}); }

void Fill(OpContext& op) {
  op.In(1, 0);
  if (const std::optional<Ints> sizes = op.Constant(0);
      sizes && std::ranges::count(*sizes, -1) > 0) {
    op.Fail("cannot use -1 as the size of a dimension", {0});
  }
  const Dims shape = op.AsShape(0);
  op.Set(0, op.values().Get(shape, {}, op.Input(1)->held));
  const std::optional<int64_t> value = op.Number(1);
  if (value && IsSmall(shape)) op.Set(0, shape, Ints(shape.count(), *value));
}

void Range(OpContext& op) {
  const std::optional<int64_t> start = op.Number(0);
  const std::optional<int64_t> limit = op.Number(1);
  const std::optional<int64_t> delta = op.Number(2);
  if (!start || !limit || !delta) return;
  if (*delta == 0 || (*delta > 0 ? *start > *limit : *start < *limit)) {
    op.Fail(
        fmt::format("cannot make a range from {} to {} in steps of {}", *start, *limit, *delta));
    return;
  }
  const int64_t distance = ApplyUnary("Abs", ApplyBinary("Sub", *limit, *start));
  if (distance == kUnknownElement) return;
  const Dims shape{distance == 0 ? 0 : (distance - 1) / std::abs(*delta) + 1};
  Ints elements;
  for (int64_t i = 0; IsSmall(shape) && i < shape[0]; ++i) elements.push_back(*start + i * *delta);
  op.Set(0, shape, elements);
}

void LinSpace(OpContext& op) {
  if (op.Number(2) == 0) op.Fail("needs at least one value", {2});
}

void OneHot(OpContext& op) {
  const Dims indices = op.In(0);
  const Dim depth = op.AsDim(1);
  const int64_t given = op.IntAttr("axis");
  if (given < -1) op.FailAttr("axis", fmt::format("cannot use axis {}", given));
  if (!indices.ranked()) return;
  const int64_t axis = given == -1 ? indices.rank() : given % (indices.rank() + 1);
  op.Set(0, indices.Before(axis) + Dims{depth} + indices.From(axis));
}

void BroadcastArgs(OpContext& op) {
  const Dim first = op.In(0, 1)[0];
  const Dim second = op.In(1, 1)[0];
  const Dims shape{first < 0 || second < 0 ? kUnknownDim : std::max(first, second)};
  op.Set(0, shape);
  const std::optional<Ints> a = op.Constant(0);
  const std::optional<Ints> b = op.Constant(1);
  if (!a || !b || !IsSmall(shape)) return;
  Ints sizes(shape[0]);
  for (int64_t back = 1; back <= shape[0]; ++back) {
    const int64_t x = back <= first ? (*a)[first - back] : 1;
    const int64_t y = back <= second ? (*b)[second - back] : 1;
    if (x != y && x != 1 && y != 1) return;
    sizes[shape[0] - back] = x == 1 ? y : x;
  }
  op.Set(0, shape, sizes);
}

// Folds BroadcastGradientArgs, which returns the axes along which each of two operands was
// broadcast. The operand's gradient is summed over those axes.
void BroadcastGradientArgs(OpContext& op) {
  std::optional<Ints> a = op.Constant(0);
  std::optional<Ints> b = op.Constant(1);
  if (!a || !b || !op.MayDeduce()) return;
  std::array<Ints, 2> axes;
  if (*a != *b) {
    const size_t rank = std::max(a->size(), b->size());
    a->insert(a->begin(), rank - a->size(), 1);
    b->insert(b->begin(), rank - b->size(), 1);
    for (size_t axis = 0; axis < rank; ++axis) {
      if ((*a)[axis] == 1) axes[0].push_back(axis);
      if ((*b)[axis] == 1) axes[1].push_back(axis);
    }
  }
  for (const int output : {0, 1}) op.Set(output, Dims{std::ssize(axes[output])}, axes[output]);
}

void AccidentalHits(OpContext& op) { op.ExpectDim(op.In(0), 1, op.IntAttr("num_true")); }

// Each operand is given once for all indices, or once for each.
void IndexShuffle(OpContext& op) {
  op.InAtMost(1, 2);
  const Dims seeds = op.InAtLeast(1, 1);
  op.ExpectDim(seeds, -1, 3);
  if (op.In(0).rank() == 0 && seeds.rank() == 1 && op.In(2).rank() == 0) {
    op.Set(0, Dims::Scalar());
    return;
  }
  if (op.In(0)[0] > 1) op.Set(0, op.In(0));
}

void SobolSample(OpContext& op) {
  const auto size = [&](int64_t input) {
    return std::max(op.Number(input).value_or(-1), kUnknownDim);
  };
  op.Set(0, Dims{size(1), size(0)});
}

constexpr ShapeFunction kSourceOps[] = {
    {"Const HostConst", Const},
    {"Placeholder", Placeholder},
    {"PlaceholderWithDefault", PlaceholderWithDefault},
    {"Shape ShapeN", ShapeOf},
    {"VariableShape", VariableShape},
    {"Size", Size},
    {"Rank", Rank},
    {"Fill", Fill},
    {"Range", "[] [] [] -> [?]", Range},
    {"LinSpace", "[] [] #n -> [n]", LinSpace},
    {"OneHot", OneHot},
    {"BroadcastArgs", BroadcastArgs},
    {"BroadcastGradientArgs", "[?] [?] -> [?]", BroadcastGradientArgs},
    {"RandomGamma RandomPoisson RandomPoissonV2", "=S P -> [S,P]"},
    {"ComputeAccidentalHits", "[?,?] [?] -> [?]", AccidentalHits},
    {"RandomIndexShuffle", IndexShuffle},
    {"SobolSample", SobolSample},
};

}  // namespace

ShapeFunctions SourceOps() { return kSourceOps; }

}  // namespace graphdef::shapes
