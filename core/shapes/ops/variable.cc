// Variables, and the assignments and optimisers that update them.
#include <fmt/core.h>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// The first version of the op cannot tell a scalar from an unknown shape.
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

void Assign(OpContext& op) {
  op.Set(0, op.BoolAttr("validate_shape") ? op.Merge(op.In(0), op.In(1)) : op.In(1));
}

void Scatter(OpContext& op) {
  const Dims variable = op.Contents(0);
  if (op.In(2).rank() != 0) op.Merge(op.In(1) + variable.From(1), op.In(2));
  op.Set(0, variable);
}

constexpr ShapeFunction kOps[] = {
    {"Variable", LegacyVariable},
    {"VariableV2 TemporaryVariable", "-> {shape}"},
    {"VarHandleOp", VarHandle},
    {"IsVariableInitialized VarIsInitializedOp", "-> []"},
    {"ReadVariableOp", ReadVariable},
    {"_ReadVariablesOp", ReadVariables},
    {"AssignVariableOp AssignAddVariableOp AssignSubVariableOp", AssignVariable},
    {"Assign", Assign},
    {"AssignAdd AssignSub", "S S -> S"},
    {"DestroyTemporaryVariable ScatterNdUpdate ScatterNdAdd ScatterNdSub ScatterNdMin ScatterNdMax",
     "S -> S"},
    {"CountUpTo ResourceCountUpTo", "@[] -> []"},
    {"ScatterUpdate ScatterAdd ScatterSub ScatterMul ScatterDiv ScatterMin ScatterMax "
     "ResourceScatterUpdate ResourceScatterAdd ResourceScatterSub ResourceScatterMul "
     "ResourceScatterDiv ResourceScatterMin ResourceScatterMax",
     Scatter},

    {"ApplyGradientDescent ResourceApplyGradientDescent", "@S [] S -> S"},
    {"ApplyProximalGradientDescent ResourceApplyProximalGradientDescent", "@S [] [] [] S -> S"},
    {"ApplyAdadelta ResourceApplyAdadelta", "@S @S @S [] [] [] S -> S"},
    {"ApplyAdagrad ResourceApplyAdagrad", "@S @S [] S -> S"},
    {"ApplyAdagradV2 ResourceApplyAdagradV2", "@S @S [] [] S -> S"},
    {"ApplyProximalAdagrad ResourceApplyProximalAdagrad", "@S @S [] [] [] S -> S"},
    {"ApplyAdagradDA ResourceApplyAdagradDA", "@S @S @S S [] [] [] [] -> S"},
    {"ApplyFtrl ResourceApplyFtrl ApplyFtrlV2 ResourceApplyFtrlV2", "@S @S @S S [] [] [] [] -> S"},
    {"ApplyMomentum ResourceApplyMomentum ResourceApplyKerasMomentum", "@S @S [] S [] -> S"},
    {"ApplyAdam ResourceApplyAdam", "@S @S @S [] [] [] [] [] [] S -> S"},
    {"ResourceApplyAdamWithAmsgrad", "@S @S @S @S [] [] [] [] [] [] S ->"},
    {"ApplyAdaMax ResourceApplyAdaMax", "@S @S @S [] [] [] [] [] S -> S"},
    {"ApplyRMSProp ResourceApplyRMSProp", "@S @S @S [] [] [] [] S -> S"},
    {"ApplyCenteredRMSProp ResourceApplyCenteredRMSProp", "@S @S @S @S [] [] [] [] S -> S"},
    {"ApplyAddSign ResourceApplyAddSign ApplyPowerSign ResourceApplyPowerSign",
     "@S @S [] [] [] [] S -> S"},

    {"SparseApplyProximalGradientDescent ResourceSparseApplyProximalGradientDescent",
     "@[v,S] [] [] [] [n,S] [n] -> [v,S]"},
    {"SparseApplyAdadelta ResourceSparseApplyAdadelta",
     "@[v,S] @[v,S] @[v,S] [] [] [] [n,S] [n] -> [v,S]"},
    {"SparseApplyAdagrad ResourceSparseApplyAdagrad SparseApplyMomentum "
     "ResourceSparseApplyMomentum "
     "ResourceSparseApplyKerasMomentum",
     "@[v,S] @[v,S] [] [n,S] [n] -> [v,S]"},
    {"SparseApplyAdagradV2 ResourceSparseApplyAdagradV2", "@[v,S] @[v,S] [] [] [n,S] [n] -> [v,S]"},
    {"SparseApplyProximalAdagrad ResourceSparseApplyProximalAdagrad",
     "@[v,S] @[v,S] [] [] [] [n,S] [n] -> [v,S]"},
    {"SparseApplyAdagradDA ResourceSparseApplyAdagradDA SparseApplyFtrl ResourceSparseApplyFtrl "
     "SparseApplyFtrlV2 ResourceSparseApplyFtrlV2",
     "@[v,S] @[v,S] @[v,S] [n,S] [n] [] [] [] [] -> [v,S]"},
    {"SparseApplyRMSProp ResourceSparseApplyRMSProp",
     "@[v,S] @[v,S] @[v,S] [] [] [] [] [n,S] [n] -> [v,S]"},
    {"SparseApplyCenteredRMSProp ResourceSparseApplyCenteredRMSProp",
     "@[v,S] @[v,S] @[v,S] @[v,S] [] [] [] [] [n,S] [n] -> [v,S]"},
};

}  // namespace

ShapeFunctions VariableOps() { return kOps; }

}  // namespace graphdef::shapes
