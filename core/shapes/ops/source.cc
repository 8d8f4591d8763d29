// Shape functions for ops that create a tensor: constants, placeholders and random numbers.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/shapes/ops/arithmetic.h"
#include "core/shapes/ops/families.h"
#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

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
  if (shape.rank() != 0 || op.producer() >= kScalarPlaceholderVersion) op.Set(0, shape);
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

void OneHot(OpContext& op) {
  const Dims indices = op.In(0);
  const Dim depth = op.AsDim(1);
  const int64_t given = op.IntAttr("axis");
  if (given < -1) op.FailAttr("axis", fmt::format("cannot use axis {}", given));
  if (!indices.ranked() || given > indices.rank()) return;
  const int64_t axis = given == -1 ? indices.rank() : given;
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

constexpr ShapeFunction kSourceOps[] = {
    {"Const HostConst", Const},
    {"Placeholder", Placeholder},
    {"PlaceholderV2 ImmutableConst InfeedDequeue OutfeedDequeue OutfeedDequeueV2", "-> {shape}"},
    {"PlaceholderWithDefault", PlaceholderWithDefault},
    {"Shape ShapeN", ShapeOf},
    {"VariableShape", VariableShape},
    {"Size", Size},
    {"Rank", Rank},
    {"Fill", Fill},
    {"Range", "[] [] [] -> [?]", Range},
    {"LinSpace", "[] [] #n -> [n]"},
    {"OneHot", OneHot},
    {"BroadcastArgs", BroadcastArgs},
    {"BroadcastGradientArgs", "[?] [?] -> [?]", BroadcastGradientArgs},
    {"Empty RandomUniform RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal "
     "StatelessRandomUniformFullInt",
     "=S -> S"},
    {"RandomUniformInt", "=S [] [] -> S"},
    {"RandomGamma RandomPoisson RandomPoissonV2", "=S P -> [S,P]"},
    {"StatelessRandomUniform StatelessRandomNormal StatelessTruncatedNormal "
     "StatelessRandomBinomial StatelessRandomGammaV2 StatelessRandomPoisson "
     "StatelessParameterizedTruncatedNormal",
     "=S [2] -> S"},
    {"StatelessRandomUniformInt", "=S [2] [] [] -> S"},
    {"StatelessRandomUniformV2 StatelessRandomNormalV2 StatelessTruncatedNormalV2 "
     "StatelessRandomUniformIntV2 StatelessRandomUniformFullIntV2 StatelessRandomGammaV3",
     "=S [1] [?] [] -> S"},
    {"StatelessRandomGetKeyCounter", "[2] -> [1] [2]"},
    {"StatelessRandomGetKeyCounterAlg", "[2] -> [1] [2] []"},
    {"StatelessRandomGetAlg Timestamp", "-> []"},
    {"StatefulUniform StatefulUniformFullInt StatefulUniformInt StatefulStandardNormalV2 "
     "StatefulTruncatedNormal",
     "_ [] =S -> S"},
    {"RngReadAndSkip", "_ [] [] -> [3]"},
    {"Multinomial", "[b,?] #n -> [b,n]"},
    {"StatelessMultinomial", "[b,?] #n [2] -> [b,n]"},
    {"UniformCandidateSampler LogUniformCandidateSampler LearnedUnigramCandidateSampler "
     "ThreadUnsafeUnigramCandidateSampler FixedUnigramCandidateSampler AllCandidateSampler",
     "[b,?] -> [{num_sampled}] [b,{num_true}] [{num_sampled}]"},
    {"ComputeAccidentalHits", "[?,?] [?] -> [?]"},
};

}  // namespace

ShapeFunctions SourceOps() { return kSourceOps; }

}  // namespace graphdef::shapes
