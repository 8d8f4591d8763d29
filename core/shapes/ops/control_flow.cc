// Shape functions for ops that forward tensors: identities, loops, conditionals and calls.
#include <fmt/core.h>

#include <utility>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// Returns the input's value for forwarding to an output. When imitating TensorFlow's importer, the
// elements are kept only if `importer_evaluates` is set and all of them are known.
const Value* Passed(OpContext& op, int64_t input, bool importer_evaluates) {
  const Value* value = op.Input(input);
  if (value->elements.empty() || (importer_evaluates && op.Constant(input)) || op.MayDeduce()) {
    return value;
  }
  return op.values().WithoutElements(value);
}

void Identity(OpContext& op) { op.Set(0, Passed(op, 0, true)); }

void IdentityN(OpContext& op) {
  for (int64_t i = 0; i < op.input_count(); ++i) {
    const bool whole = op.Input(i)->held.empty() || op.MayDeduce();
    op.Set(i, whole ? Passed(op, i, true) : op.values().Get(op.In(i)));
  }
}

void PassThrough(OpContext& op) { op.Set(0, Passed(op, 0, false)); }

void Switch(OpContext& op) {
  op.In(1, 0);
  op.Set(0, Passed(op, 0, false));
  op.Set(1, Passed(op, 0, false));
}

void Merge(OpContext& op) {
  const Value* value = op.values().WithoutElements(op.Input(0));
  for (int64_t i = 1; i < op.input_count(); ++i) value = op.values().Relax(value, op.Input(i));
  op.Set(0, value->held.empty() || op.MayDeduce() ? value : op.values().Get(Dims(value->shape)));
  op.Set(1, Dims::Scalar());
}

void Enter(OpContext& op) {
  if (op.BoolAttr("is_constant") || op.MayDeduce()) {
    PassThrough(op);
  } else {
    op.Set(0, op.values().Get(Dims(), {}, op.Input(0)->held));
  }
}

void EnsureShape(OpContext& op) {
  const Dims declared = op.ShapeAttr("shape");
  if (const Value* refined = op.values().Refine(Passed(op, 0, true), declared)) {
    op.Set(0, refined);
  } else {
    op.FailAttr("shape", fmt::format("needs the shape {}", ToString(declared)), {0});
  }
}

void SetResults(OpContext& op, const Values& results) {
  if (std::ssize(results) != op.output_count()) return;
  for (int64_t i = 0; i < op.output_count(); ++i) op.Set(i, results[i]);
}

void CallOnce(OpContext& op, const FuncValue& callee) {
  if (op.BoolAttr("_disable_call_shape_inference") && !op.MayDeduce()) return;
  Values arguments;
  for (int64_t i = 0; i < op.input_count(); ++i) arguments.push_back(Passed(op, i, true));
  SetResults(op, op.Call(callee, arguments, /*is_direct=*/true));
}

void CallByOpName(OpContext& op) {
  std::vector<Attr> bindings;
  for (const Attr* attr : op.type().attrs) {
    if (!attr->name.starts_with('_')) bindings.push_back(*attr);
  }
  CallOnce(op, {op.name(), bindings});
}

void PartitionedCall(OpContext& op) {
  if (const FuncValue* callee = op.type().Func("f")) CallOnce(op, *callee);
}

// Sets the outputs from the `output_shapes` attr. Returns false if the attr is missing or empty.
bool ApplyOutputShapes(OpContext& op) {
  if (op.ShapesAttr("output_shapes").empty()) return false;
  SetFromShapesAttr(op, "output_shapes");
  return true;
}

// Returns the index of the branch that an If or a Case takes, if its first input is known.
std::optional<size_t> TakenBranch(const OpContext& op, size_t count) {
  const std::optional<int64_t> selector = op.Number(0);
  if (!selector || op.In(0).rank() != 0) return std::nullopt;
  if (op.name().ends_with("If")) return *selector != 0 ? 0 : 1;
  return *selector >= 0 && std::cmp_less(*selector, count) ? static_cast<size_t>(*selector)
                                                           : count - 1;
}

void Branches(OpContext& op) {
  ApplyOutputShapes(op);
  if (!op.MayDeduce()) return;
  std::vector<FuncValue> branches;
  for (const std::string_view attr : {"then_branch", "else_branch", "branches"}) {
    if (const AttrValue* value = op.type().Find(attr)) {
      branches.insert(branches.end(), value->funcs().begin(), value->funcs().end());
    }
  }
  const Values arguments = op.InputsFrom(1);
  const std::optional<size_t> taken = TakenBranch(op, branches.size());
  std::optional<Values> results;
  for (size_t branch = 0; branch < branches.size(); ++branch) {
    // A branch that fails returns nothing, so it does not affect the outputs.
    if (const ShapeFault* fault = op.FaultWhenRun(branches[branch], arguments)) {
      if (taken == branch || (!results && branch + 1 == branches.size())) op.FailInCallee(fault);
      continue;
    }
    Values own = op.Call(branches[branch], arguments, /*is_direct=*/false);
    if (std::ssize(own) != op.output_count()) return;
    for (size_t i = 0; results && i < own.size(); ++i) {
      own[i] = op.values().Relax(own[i], (*results)[i]);
    }
    results = std::move(own);
  }
  if (results) SetResults(op, *results);
}

// A loop is taken to run unless its condition is known to be false at the start: one that works
// only with no iterations is not what its author meant.
void CheckFirstIteration(OpContext& op, const FuncValue& condition, const FuncValue& body) {
  const Values arguments = op.InputsFrom(0);
  op.FailInCallee(op.FaultWhenRun(condition, arguments));
  const ShapeFault* fault = op.FaultWhenRun(body, arguments);
  if (fault == nullptr) return;
  const Values goes_on = op.Call(condition, arguments, /*is_direct=*/false);
  const bool stops = goes_on.size() == 1 && goes_on[0]->shape.dims.empty() &&
                     goes_on[0]->elements.size() == 1 && goes_on[0]->elements[0] == 0;
  if (!stops) op.FailInCallee(fault);
}

void While(OpContext& op) {
  if (!ApplyOutputShapes(op)) {
    for (int64_t i = 0; i < op.input_count(); ++i) op.Set(i, op.In(i));
  }
  const FuncValue* condition = op.type().Func("cond");
  const FuncValue* body = op.type().Func("body");
  if (condition == nullptr || body == nullptr || !op.MayDeduce()) return;
  CheckFirstIteration(op, *condition, *body);
  Values invariants = op.InputsFrom(0);
  for (int round = 0; round < kMaxLoopRounds; ++round) {
    Values next = op.Call(*body, invariants, /*is_direct=*/false);
    if (next.size() != invariants.size()) return;
    for (size_t i = 0; i < next.size(); ++i) next[i] = op.values().Relax(next[i], invariants[i]);
    if (next == invariants) {
      SetResults(op, invariants);
      return;
    }
    invariants = std::move(next);
  }
  op.ReachLimit(LoopRoundsLimit());
}

// Output i is the gradient of the function's input i, and has the shape of the node's input i.
void SymbolicGradient(OpContext& op) {
  for (int64_t i = 0; i < std::min(op.input_count(), op.output_count()); ++i) {
    op.Set(i, op.type().inputs.TypeAt(i) == DataType::kResource ? op.Contents(i) : op.In(i));
  }
}

void Argument(OpContext& op) {
  const auto first_valid = [&](std::string_view attr) {
    const std::span<const Shape> shapes = op.ShapesAttr(attr);
    return shapes.empty() || !IsValidShape(shapes[0]) ? std::nullopt
                                                      : std::optional(Dims(shapes[0]));
  };
  const Dims shape = first_valid("_output_shapes").value_or(Dims());
  op.Set(0, shape);
  if (op.type().outputs.TypeAt(0) != DataType::kResource) return;
  const AttrValue* types = op.type().Find("_handle_dtypes");
  const std::optional<Dims> contents = first_valid("_handle_shapes");
  if (!contents || types == nullptr || types->types().empty()) return;
  op.SetHandle(0, *contents, types->types()[0], shape);
}

constexpr ShapeFunction kControlFlowOps[] = {
    {"IdentityN XlaOptimizationBarrier TPUAnnotateTensorsWithDynamicShape TPUCopyWithDynamicShape",
     IdentityN},
    {"Identity RefIdentity Snapshot StopGradient PreventGradient DebugGradientIdentity "
     "DebugGradientRefIdentity",
     Identity},
    {"Exit RefExit NextIteration RefNextIteration GuaranteeConst DeepCopy Copy CopyHost Print "
     "DebugIdentity DebugIdentityV2 DebugIdentityV3 XlaSharding",
     PassThrough},
    {"Switch RefSwitch", Switch},
    {"Merge RefMerge", Merge},
    {"Enter RefEnter", Enter},
    {"EnsureShape", EnsureShape},
    {"PartitionedCall StatefulPartitionedCall", PartitionedCall},
    {"If StatelessIf Case StatelessCase", Branches},
    {"While StatelessWhile", While},
    {"SymbolicGradient", SymbolicGradient},
    {"_Arg _DeviceArg", Argument},
};

}  // namespace

constinit const ShapeFunction kCallByOpName{"", CallByOpName};

ShapeFunctions ControlFlowOps() { return kControlFlowOps; }

}  // namespace graphdef::shapes
