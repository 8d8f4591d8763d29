// Shape functions for elementwise ops, with or without broadcasting.
#include <algorithm>

#include "core/evaluator/integer_arithmetic.h"
#include "core/shapes/ops/families.h"
#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

using evaluator::ApplyBinary;
using evaluator::ApplyUnary;
using evaluator::Narrowed;

void FoldedUnary(OpContext& op) {
  op.Set(0, op.In(0));
  if (!op.MayFold({0})) return;
  Ints elements = op.Elements(0).value_or(Ints());
  for (int64_t& element : elements) {
    element = Narrowed(ApplyUnary(op.name(), element), op.type().outputs.TypeAt(0));
  }
  op.Set(0, op.In(0), elements);
}

void Cast(OpContext& op) {
  Ints elements = op.Elements(0).value_or(Ints());
  for (int64_t& element : elements) element = Narrowed(element, op.type().outputs.TypeAt(0));
  op.Set(0, op.In(0), elements);
}

void ConstantLike(OpContext& op) {
  op.Set(0, op.In(0));
  if (!op.MayFold({0})) return;
  op.Set(0, op.In(0), Ints(op.In(0).count(), op.name() == "OnesLike" ? 1 : 0));
}

// Returns the elements of an input, broadcast to `shape`.
Ints BroadcastElements(const OpContext& op, int64_t input, const Dims& shape) {
  const Dims own = op.In(input);
  return Rearranged(op.Elements(input).value_or(Ints()), own, shape, [&](const Ints& index) {
    Ints source(index.end() - own.rank(), index.end());
    for (int64_t axis = 0; axis < own.rank(); ++axis) {
      if (own[axis] == 1) source[axis] = 0;
    }
    return source;
  });
}

void FoldedBinary(OpContext& op) {
  const Dims shape = op.Broadcast(op.In(0), op.In(1));
  op.Set(0, shape);
  if (!IsSmall(shape) || !op.MayFold({0, 1})) return;
  Ints elements = BroadcastElements(op, 0, shape);
  const Ints right = BroadcastElements(op, 1, shape);
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] =
        Narrowed(ApplyBinary(op.name(), elements[i], right[i]), op.type().outputs.TypeAt(0));
  }
  op.Set(0, shape, elements);
}

void Equality(OpContext& op) {
  const Dims a = op.In(0);
  const Dims b = op.In(1);
  bool broadcasts = a.ranked() && b.ranked();
  for (int64_t back = 1; back <= std::min(a.rank(), b.rank()); ++back) {
    broadcasts =
        broadcasts && (a[-back] == 1 || b[-back] == 1 || (a[-back] == b[-back] && a[-back] >= 0));
  }
  // If `incompatible_shape_error` is false, shapes that cannot be broadcast give a scalar.
  if (broadcasts || op.type().Bool("incompatible_shape_error").value_or(true)) {
    FoldedBinary(op);
  } else if (a.is_full() && b.is_full()) {
    op.Set(0, Dims::Scalar());
  }
}

void FoldSelection(OpContext& op, const Dims& shape) {
  op.Set(0, shape);
  if (!IsSmall(shape) || !op.MayFold({0, 1, 2})) return;
  Ints elements = BroadcastElements(op, 0, shape);
  const Ints if_true = BroadcastElements(op, 1, shape);
  const Ints if_false = BroadcastElements(op, 2, shape);
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i] != kUnknownElement) elements[i] = elements[i] != 0 ? if_true[i] : if_false[i];
  }
  op.Set(0, shape, elements);
}

void Select(OpContext& op) {
  const Dims condition = op.In(0);
  Dims shape = op.Merge(op.In(1), op.In(2));
  if (condition.rank() == 1 && shape.rank() > 1) {
    op.MergeDim(condition, 0, shape, 0);
    op.Set(0, shape);
    return;
  }
  if (condition.rank() > 0 && shape.ranked()) shape = op.Merge(condition, shape);
  FoldSelection(op, shape);
}

void SelectV2(OpContext& op) {
  FoldSelection(op, op.Broadcast(op.In(0), op.Broadcast(op.In(1), op.In(2))));
}

void AddN(OpContext& op) {
  Dims shape;
  for (int64_t i = 0; i < op.input_count(); ++i) shape = op.Merge(shape, op.In(i));
  op.Set(0, op.values().Get(shape, {}, op.Input(0)->held));
}

void ScalarsOrSame(OpContext& op) {
  Dims shape;
  int scalars = 0;
  for (int64_t i = 0; i < op.input_count(); ++i) {
    if (op.In(i).rank() == 0) {
      ++scalars;
    } else {
      shape = op.Merge(shape, op.In(i));
    }
  }
  op.Set(0, scalars == op.input_count() ? Dims::Scalar() : shape);
}

void Bitcast(OpContext& op) {
  const int from = ElementSize(op.type().Type("T"));
  const int to = ElementSize(op.type().Type("type"));
  if (from == 0 || to == 0) return;
  if (from >= to) {
    op.Set(0, from == to ? op.In(0) : op.In(0) + Dims{from / to});
    return;
  }
  const Dims shape = op.InAtLeast(0, 1);
  op.ExpectDim(shape, -1, to / from);
  op.Set(0, shape.Before(-1));
}

constexpr ShapeFunction kElementwiseOps[] = {
    {"Abs LogicalNot Neg Sign Square", FoldedUnary},
    {"Cast", Cast},
    {"ZerosLike OnesLike", ConstantLike},
    {"Atan2 Complex DivNoNan Igamma IgammaGradA Igammac LeftShift MulNoNan NextAfter Polygamma "
     "RandomGammaGrad RealDiv RightShift SquaredDifference Xdivy Xlog1py Xlogy Zeta BitwiseAnd "
     "BitwiseOr BitwiseXor",
     Broadcasting},
    {"Add AddV2 Div FloorDiv FloorMod Greater GreaterEqual Less LessEqual LogicalAnd LogicalOr "
     "Maximum Minimum Mod Mul Pow Sub TruncateDiv TruncateMod",
     FoldedBinary},
    {"Equal NotEqual", Equality},
    {"Select", Select},
    {"SelectV2", SelectV2},
    {"AddN", AddN},
    {"Betainc StringJoin", ScalarsOrSame},
    {"Bitcast", Bitcast},
};

}  // namespace

void Broadcasting(OpContext& op) { op.Set(0, op.Broadcast(op.In(0), op.In(1))); }

ShapeFunctions ElementwiseOps() { return kElementwiseOps; }

}  // namespace graphdef::shapes
