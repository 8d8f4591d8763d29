// Shape functions for variables, assignments and optimizers.
#include <fmt/core.h>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// In the legacy Variable op, an empty `shape` attr can mean either a scalar or an unknown shape.
void LegacyVariable(OpContext& op) {
  if (const Dims shape = op.ShapeAttr("shape"); shape.rank() > 0) op.Set(0, shape);
}

void VarHandle(OpContext& op) { op.SetHandle(0, op.ShapeAttr("shape"), op.type().Type("dtype")); }

void CheckHeldType(OpContext& op) {
  const std::span<const Held> held = op.Input(0)->held;
  const DataType wanted = op.type().Type("dtype");
  if (held.empty() || wanted == DataType::kUnknown || held[0].type == DataType::kUnknown) return;
  if (held[0].type == wanted) return;
  op.FailAttr("dtype",
              fmt::format("has dtype {}, but its variable holds {}", DataTypeName(wanted),
                          DataTypeName(held[0].type)),
              {0});
}

void ReadVariable(OpContext& op) {
  CheckHeldType(op);
  op.Set(0, op.Contents(0));
}

void ReadVariables(OpContext& op) {
  for (int64_t i = 0; i < op.input_count(); ++i) op.Set(i, op.Contents(i));
}

void AssignVariable(OpContext& op) {
  CheckHeldType(op);
  op.Merge(op.Contents(0), op.In(1));
}

void CountUpTo(OpContext& op) {
  op.ExpectKnown(op.name() == "CountUpTo", 0, "the shape of the variable");
}

void Assign(OpContext& op) {
  op.Set(0, op.BoolAttr("validate_shape") ? op.Merge(op.In(0), op.In(1)) : op.In(1));
}

void Scatter(OpContext& op) {
  CheckHeldType(op);
  const Dims variable = op.Contents(0);
  if (op.In(2).rank() != 0) op.Merge(op.In(1) + variable.Drop(1), op.In(2));
  op.Set(0, variable);
}

// Checks that an optimizer op's gradient, variable and slot variables have matching shapes.
void Optimise(OpContext& op) {
  const Ports& inputs = op.type().inputs;
  const ArgRange* gradient =
      inputs.Find("grad") != nullptr ? inputs.Find("grad") : inputs.Find("delta");
  // TensorFlow's importer makes this check for ref variables, but for resource variables only in
  // ResourceApplyGradientDescent.
  const bool imported =
      !op.name().starts_with("Resource") || op.name() == "ResourceApplyGradientDescent";
  if (gradient == nullptr || (!imported && !op.MayDeduce())) return;
  Dims variable;
  for (const ArgRange& arg : inputs.args) {
    if (arg.def->is_ref || arg.type == DataType::kResource) {
      variable = op.Merge(variable, op.Contents(arg.begin));
    }
  }
  Dims update = op.In(gradient->begin);
  if (const ArgRange* indices = inputs.Find("indices")) {
    op.MergeDim(op.WithRankAtLeast(update, 1), 0, op.In(indices->begin), 0);
    update = update.With(0, kUnknownDim);
  }
  op.Set(0, op.Merge(variable, update));
}

constexpr ShapeFunction kVariableOps[] = {
    {"Variable", LegacyVariable},
    {"VarHandleOp", VarHandle},
    {"ReadVariableOp", ReadVariable},
    {"_ReadVariablesOp", ReadVariables},
    {"AssignVariableOp AssignAddVariableOp AssignSubVariableOp", AssignVariable},
    {"Assign", Assign},
    {"CountUpTo ResourceCountUpTo", "@[] -> []", CountUpTo},
    {"ScatterUpdate ScatterAdd ScatterSub ScatterMul ScatterDiv ScatterMin ScatterMax "
     "ResourceScatterUpdate ResourceScatterAdd ResourceScatterSub ResourceScatterMul "
     "ResourceScatterDiv ResourceScatterMin ResourceScatterMax",
     Scatter},

    {"ApplyGradientDescent ResourceApplyGradientDescent", "@S [] _ ->", Optimise},
    {"ApplyProximalGradientDescent ResourceApplyProximalGradientDescent", "@S [] [] [] _ ->",
     Optimise},
    {"ApplyAdadelta ResourceApplyAdadelta", "@S @S @S [] [] [] _ ->", Optimise},
    {"ApplyAdagrad ResourceApplyAdagrad", "@S @S [] _ ->", Optimise},
    {"ApplyAdagradV2 ResourceApplyAdagradV2", "@S @S [] [] _ ->", Optimise},
    {"ApplyProximalAdagrad ResourceApplyProximalAdagrad", "@S @S [] [] [] _ ->", Optimise},
    {"ApplyAdagradDA ResourceApplyAdagradDA", "@S @S @S _ [] [] [] [] ->", Optimise},
    {"ApplyFtrl ResourceApplyFtrl ApplyFtrlV2 ResourceApplyFtrlV2", "@S @S @S _ [] [] [] [] ->",
     Optimise},
    {"ApplyMomentum ResourceApplyMomentum ResourceApplyKerasMomentum", "@S @S [] _ [] ->",
     Optimise},
    {"ApplyAdam ResourceApplyAdam", "@S @S @S [] [] [] [] [] [] _ ->", Optimise},
    {"ResourceApplyAdamWithAmsgrad", "@S @S @S @S [] [] [] [] [] [] _ ->", Optimise},
    {"ApplyAdaMax ResourceApplyAdaMax", "@S @S @S [] [] [] [] [] _ ->", Optimise},
    {"ApplyRMSProp ResourceApplyRMSProp", "@S @S @S [] [] [] [] _ ->", Optimise},
    {"ApplyCenteredRMSProp ResourceApplyCenteredRMSProp", "@S @S @S @S [] [] [] [] _ ->", Optimise},
    {"ApplyAddSign ResourceApplyAddSign ApplyPowerSign ResourceApplyPowerSign",
     "@S @S [] [] [] [] _ ->", Optimise},

    {"SparseApplyProximalGradientDescent ResourceSparseApplyProximalGradientDescent",
     "@S [] [] [] _ [?] ->", Optimise},
    {"SparseApplyAdadelta ResourceSparseApplyAdadelta", "@S @S @S [] [] [] _ [?] ->", Optimise},
    {"SparseApplyAdagrad ResourceSparseApplyAdagrad SparseApplyMomentum "
     "ResourceSparseApplyMomentum ResourceSparseApplyKerasMomentum",
     "@S @S [] _ [?] ->", Optimise},
    {"SparseApplyAdagradV2 ResourceSparseApplyAdagradV2", "@S @S [] [] _ [?] ->", Optimise},
    {"SparseApplyProximalAdagrad ResourceSparseApplyProximalAdagrad", "@S @S [] [] [] _ [?] ->",
     Optimise},
    {"SparseApplyAdagradDA ResourceSparseApplyAdagradDA SparseApplyFtrl ResourceSparseApplyFtrl "
     "SparseApplyFtrlV2 ResourceSparseApplyFtrlV2",
     "@S @S @S _ [?] [] [] [] [] ->", Optimise},
    {"SparseApplyRMSProp ResourceSparseApplyRMSProp", "@S @S @S [] [] [] [] _ [?] ->", Optimise},
    {"SparseApplyCenteredRMSProp ResourceSparseApplyCenteredRMSProp",
     "@S @S @S @S [] [] [] [] _ [?] ->", Optimise},
};

}  // namespace

ShapeFunctions VariableOps() { return kVariableOps; }

}  // namespace graphdef::shapes
