#include "core/cost/multiply_adds.h"

#include <algorithm>
#include <initializer_list>
#include <string>

namespace graphdef::cost {
namespace {

using shapes::Dim;
using shapes::DimProduct;
using shapes::Dims;
using shapes::kUnknownDim;

bool Mentions(std::string_view op, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return op.find(word) != std::string_view::npos; });
}

// Returns how many of the filter's elements contribute to one element of the convolution's result.
Dim WindowSize(const NodeType& type, const Dims& filter) {
  return filter.Before(Mentions(type.op_name, {"Depthwise"}) ? -2 : -1).count();
}

Dim InnerSize(const NodeType& type, const Dims& a, const Dims& b) {
  const auto is_set = [&](std::string_view attr) { return type.Bool(attr).value_or(false); };
  return std::max(a[is_set("transpose_a") || is_set("adj_x") ? -2 : -1],
                  b[is_set("transpose_b") || is_set("adj_y") ? -1 : -2]);
}

Dim SizeOfLabel(std::string_view labels, const Dims& shape, char label) {
  const size_t at = labels.find(label);
  const auto axis = static_cast<int64_t>(at);
  return shape[at > labels.find("...") ? axis - std::ssize(labels) : axis];
}

// A label that only one operand has is summed out before the product, so it costs no multiplies.
Dim ContractedSize(const NodeType& type, const Dims& a, const Dims& b) {
  std::string text(type.String("equation").value_or(""));
  std::erase(text, ' ');
  const std::string_view equation = text;
  const size_t comma = equation.find(',');
  const size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos || comma > arrow) return kUnknownDim;
  const std::string_view left = equation.substr(0, comma);
  const std::string_view right = equation.substr(comma + 1, arrow - comma - 1);
  Dim size = 1;
  for (size_t i = 0; i < left.size(); ++i) {
    const char label = left[i];
    if (label == '.' || left.find(label) < i || right.find(label) == std::string_view::npos ||
        equation.find(label, arrow) != std::string_view::npos) {
      continue;
    }
    size = DimProduct(size, std::max(SizeOfLabel(left, a, label), SizeOfLabel(right, b, label)));
  }
  return size;
}

}  // namespace

Product ProductOf(const NodeType& type) {
  const std::string_view op = type.op_name;
  if (type.callee != nullptr) return Product::kNone;
  if (type.origin != OpOrigin::kRegistered || Mentions(op, {"PyFunc", "XlaCallModule"})) {
    return Product::kOpaque;
  }
  if (op == "Conv" || Mentions(op, {"Conv2D", "Conv2d", "Conv3D"})) {
    if (Mentions(op, {"BackpropInput"})) return Product::kInputGradient;
    return Mentions(op, {"BackpropFilter"}) ? Product::kFilterGradient : Product::kConvolution;
  }
  if (op == "SparseMatMul") return Product::kMatrix;  // its operands are dense tensors
  if (Mentions(op, {"MatMul"})) {
    return Mentions(op, {"Sparse", "Tridiagonal"}) ? Product::kOpaque : Product::kMatrix;
  }
  if (op.ends_with("Einsum")) return type.Int("N") == 1 ? Product::kNone : Product::kEinsum;
  if (op == "LSTMBlockCell" || op == "GRUBlockCell" || op == "BlockLSTM" || op == "BlockLSTMV2") {
    return Product::kCell;
  }
  const bool multiplies =
      Mentions(op, {"LSTM", "GRU", "CudnnRNN", "Dot", "Convolution", "XlaConv", "RiscConv"});
  return multiplies && !Mentions(op, {"Params"}) ? Product::kOpaque : Product::kNone;
}

int64_t MultiplyAdds(Product product, const NodeType& type, std::span<const Dims> inputs,
                     const Dims& output) {
  const auto at = [&](int64_t index) {
    return index < std::ssize(inputs) ? inputs[index] : Dims();
  };
  const auto named = [&](std::string_view name, const Dims& otherwise = {}) {
    const ArgRange* arg = type.inputs.Find(name);
    return arg != nullptr ? at(arg->begin) : otherwise;
  };
  switch (product) {
    case Product::kConvolution:
      return DimProduct(output.count(), WindowSize(type, named("filter", at(1))));
    case Product::kInputGradient:
      return DimProduct(at(2).count(), WindowSize(type, at(1)));
    case Product::kFilterGradient:
      return DimProduct(at(2).count(), WindowSize(type, output));
    case Product::kMatrix:
      return DimProduct(output.count(), InnerSize(type, at(0), at(1)));
    case Product::kEinsum:
      return DimProduct(output.count(), ContractedSize(type, at(0), at(1)));
    case Product::kCell:
      return DimProduct(named("x").Before(-1).count(),
                        type.op_name == "GRUBlockCell"
                            ? shapes::DimSum(named("w_ru").count(), named("w_c").count())
                            : named("w").count());
    case Product::kNone:
      return 0;
    case Product::kOpaque:
      break;
  }
  return kUnknownDim;
}

}  // namespace graphdef::cost
