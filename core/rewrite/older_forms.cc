#include "core/rewrite/older_forms.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/rewrite/form_builder.h"
#include "core/schema/release.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

using shapes::Dims;

bool HaveOneKnownShape(const Dims& a, const Dims& b) {
  return a.is_full() && b.is_full() && a.sizes() == b.sizes();
}

void KeepInputs(FormBuilder& /*builder*/) {}

// The op only changes how a variable's buffer is shared, so a NoOp with the same edges replaces it.
void KeepOrderOnly(FormBuilder& builder) {
  builder.form.inputs.clear();
  if (const Node* producer = builder.Producer(0))
    builder.form.inputs.push_back(fmt::format("^{}", producer->name()));
}

// Select broadcasts nothing but a scalar condition.
void BroadcastSelect(FormBuilder& builder) {
  const bool is_scalar = builder.InputShape(0).rank() == 0;
  if (HaveOneKnownShape(builder.InputShape(1), builder.InputShape(2)) &&
      (is_scalar || HaveOneKnownShape(builder.InputShape(0), builder.InputShape(1)))) {
    return;
  }
  std::vector<std::string>& inputs = builder.form.inputs;
  const auto type_of = [&](size_t input) {
    return input == 0 ? AttrEntryText("T", "type: DT_BOOL") : builder.CopyOfAttr("T");
  };
  std::string shape;
  for (size_t input = 0; input < inputs.size(); ++input) {
    const std::string own = builder.Add("Shape", {inputs[input]}, type_of(input));
    shape = input == 0 ? own : builder.Add("BroadcastArgs", {shape, own}, "");
  }
  for (size_t input = is_scalar ? 1 : 0; input < inputs.size(); ++input)
    inputs[input] = builder.Add("BroadcastTo", {inputs[input], shape}, type_of(input));
}

// BatchMatMul needs operands with the same batch dimensions.
void BroadcastBatches(FormBuilder& builder, const std::string& type) {
  const auto batch_of = [&](size_t input) { return builder.InputShape(input).Before(-2); };
  if (HaveOneKnownShape(batch_of(0), batch_of(1))) return;
  const std::string zero = builder.AddInts({0});
  const std::string one = builder.AddInts({1});
  const std::string minus_two = builder.AddInts({-2});
  const std::string axis = builder.AddInts({0}, /*is_scalar=*/true);
  const std::string ints = AttrEntryText("T", "type: DT_INT32");
  const std::string slice = AttrEntryText("Index", "type: DT_INT32") + " " + ints;
  std::vector<std::string>& inputs = builder.form.inputs;
  std::vector<std::string> batches;
  std::vector<std::string> matrices;
  for (const std::string& input : inputs) {
    const std::string shape = builder.Add("Shape", {input}, type);
    batches.push_back(builder.Add("StridedSlice", {shape, zero, minus_two, one}, slice));
    matrices.push_back(builder.Add("StridedSlice", {shape, minus_two, zero, one},
                                   slice + " " + AttrEntryText("end_mask", "i: 1")));
  }
  const std::string batch = builder.Add("BroadcastArgs", batches, "");
  for (size_t input = 0; input < inputs.size(); ++input) {
    const std::string shape = builder.Add("ConcatV2", {batch, matrices[input], axis},
                                          AttrEntryText("N", "i: 2") + " " + ints);
    inputs[input] = builder.Add("BroadcastTo", {inputs[input], shape}, type);
  }
}

void UseOneDtype(FormBuilder& builder) {
  const DataType dtype = builder.type().Type("Tout");
  if (dtype == DataType::kUnknown || builder.type().Type("Ta") != dtype ||
      builder.type().Type("Tb") != dtype) {
    builder.form.obstacle = "its operands and its result do not have one dtype";
  }
  builder.form.removed_attrs = {"Ta", "Tb", "Tout"};
  builder.form.set_attrs["T"] = "type: " + DataTypeName(dtype);
}

void KeepMainDiagonal(FormBuilder& builder, size_t k_input) {
  const Node* k = builder.Producer(k_input);
  const Tensor* value = k != nullptr && k->op() == "Const" ? k->type->TensorAttr("value") : nullptr;
  if (value == nullptr || !value->integers || value->integers->empty() ||
      std::ranges::any_of(*value->integers, [](int64_t offset) { return offset != 0; })) {
    builder.form.obstacle = "its input k is not the constant 0";
  }
  builder.form.inputs.resize(k_input);
  builder.form.removed_attrs = {"align"};
}

// Handles an equation that is a batched matrix product once its axes are reordered.
void MultiplyTransposed(FormBuilder& builder) {
  const std::string_view equation = builder.type().String("equation").value_or("");
  const size_t comma = equation.find(',');
  const size_t arrow = equation.find("->");
  builder.form.obstacle =
      fmt::format("its equation {} is not one batched matrix product", Quoted(equation));
  if (builder.form.inputs.size() != 2 || arrow == std::string_view::npos || comma > arrow) return;
  const std::string_view left = equation.substr(0, comma);
  const std::string_view right = equation.substr(comma + 1, arrow - comma - 1);
  const std::string_view result = equation.substr(arrow + 2);
  const auto has = [](std::string_view axes, char axis) {
    return axes.find(axis) != std::string_view::npos;
  };
  std::string batch;
  std::string rows;
  std::string summed;
  std::string columns;
  for (const char axis : left)
    (!has(right, axis) ? rows : has(result, axis) ? batch : summed) += axis;
  std::ranges::copy_if(right, std::back_inserter(columns),
                       [&](char axis) { return !has(left, axis); });
  // A repeated axis is a diagonal, and the dots of an ellipsis count as repeated too.
  const std::string all = batch + rows + summed + columns;
  if (std::set(all.begin(), all.end()).size() != all.size() || rows.size() != 1 ||
      summed.size() != 1 || columns.size() != 1 || right.size() != left.size() ||
      !std::ranges::is_permutation(result, batch + rows + columns)) {
    return;
  }
  const std::string type = builder.CopyOfAttr("T");
  const auto transposed = [&](const std::string& input, std::string_view from,
                              std::string_view to) {
    if (from == to) return input;
    std::vector<int64_t> order;
    for (const char axis : to) order.push_back(static_cast<int64_t>(from.find(axis)));
    return builder.Add("Transpose", {input, builder.AddInts(order)}, type);
  };
  std::vector<std::string>& inputs = builder.form.inputs;
  const std::string product = builder.Add("BatchMatMul",
                                          {transposed(inputs[0], left, batch + rows + summed),
                                           transposed(inputs[1], right, batch + summed + columns)},
                                          type);
  inputs = {transposed(product, batch + rows + columns, result)};
  builder.form.removed_attrs = {"N", "equation"};
  builder.form.obstacle.clear();
}

struct Replacement {
  std::string_view op;
  std::string_view older_op;
  void (*adapt)(FormBuilder& builder) = KeepInputs;
};

constexpr Replacement kReplacements[] = {
    {"AddV2", "Add"},
    {"BatchMatMulV2", "BatchMatMul",
     [](FormBuilder& builder) { BroadcastBatches(builder, builder.CopyOfAttr("T")); }},
    {"BatchMatMulV3", "BatchMatMulV2", UseOneDtype},
    {"BatchMatMulV3", "BatchMatMul",
     [](FormBuilder& builder) {
       UseOneDtype(builder);
       BroadcastBatches(builder, AttrEntryText("T", builder.form.set_attrs["T"]));
     }},
    {"CheckNumericsV2", "CheckNumerics"},
    {"DisableCopyOnRead", "NoOp", KeepOrderOnly},
    {"Einsum", "Identity", MultiplyTransposed},
    {"FusedBatchNormV3", "FusedBatchNormV2"},
    {"MatrixDiagPartV2", "MatrixDiagPart", [](FormBuilder& each) { KeepMainDiagonal(each, 1); }},
    {"MatrixDiagPartV3", "MatrixDiagPart", [](FormBuilder& each) { KeepMainDiagonal(each, 1); }},
    {"MatrixSetDiagV2", "MatrixSetDiag", [](FormBuilder& each) { KeepMainDiagonal(each, 2); }},
    {"MatrixSetDiagV3", "MatrixSetDiag", [](FormBuilder& each) { KeepMainDiagonal(each, 2); }},
    {"QuantizeAndDequantizeV4", "QuantizeAndDequantizeV2"},
    {"SelectV2", "Select", BroadcastSelect},
    {"StatelessCase", "Case"},
};

// Each op is matched as a prefix, which covers its versions.
constexpr std::pair<std::string_view, std::string_view> kHints[] = {
    {"AssignVariableOp", "validate_shape"},
    {"BatchMatMul", "grad_x"},
    {"BatchMatMul", "grad_y"},
    {"If", "output_shapes"},
    {"MatMul", "grad_a"},
    {"MatMul", "grad_b"},
    {"StatelessIf", "output_shapes"},
    {"StatelessWhile", "output_shapes"},
    {"StatelessWhile", "parallel_iterations"},
    {"VarHandleOp", "debug_name"},
    {"While", "output_shapes"},
    {"While", "parallel_iterations"},
};

}  // namespace

bool FailsToLower(const Release& release, std::string_view op) {
  constexpr int32_t kGraphDefVersionOf114 = 38;
  return release.graph_def_version <= kGraphDefVersionOf114 &&
         (op == "Case" || op == "StatelessIf" || op == "StatelessWhile");
}

bool RefusesCapturedTensors(const Release& release) {
  constexpr int32_t kGraphDefVersionOf24 = 561;
  return release.graph_def_version <= kGraphDefVersionOf24;
}

bool HasOlderForm(std::string_view op) {
  return std::ranges::count(kReplacements, op, &Replacement::op) > 0;
}

bool IsHintAttr(std::string_view op, std::string_view attr) {
  // A dataset's metadata holds only its name.
  if (attr == "metadata" && op.find("Dataset") != std::string_view::npos) return true;
  return std::ranges::any_of(
      kHints, [&](const auto& hint) { return op.starts_with(hint.first) && attr == hint.second; });
}

std::vector<OlderForm> OlderFormsOf(const Node& node, const GraphFacts& facts) {
  std::vector<OlderForm> forms;
  for (const Replacement& replacement : kReplacements) {
    if (replacement.op != node.op()) continue;
    FormBuilder builder(node, facts);
    builder.form.op = replacement.older_op;
    if (builder.form.obstacle.empty()) replacement.adapt(builder);
    forms.push_back(std::move(builder.form));
  }
  return forms;
}

bool IsRedundantAttr(const Node& node, const Attr& attr, const GraphFacts& facts) {
  const AttrDef* declared = node.type->op->FindAttr(attr.name);
  if (declared == nullptr) return false;
  if (declared->default_value == attr.value) return true;
  if (attr.name == "exponential_avg_factor") return node.type->Bool("is_training") == false;
  if (attr.name == "incompatible_shape_error") {
    const FormBuilder inputs(node, facts);
    return inputs.form.obstacle.empty() &&
           (inputs.InputShape(0).rank() == 0 || inputs.InputShape(1).rank() == 0 ||
            HaveOneKnownShape(inputs.InputShape(0), inputs.InputShape(1)));
  }
  return IsHintAttr(node.op(), attr.name);
}

}  // namespace graphdef
