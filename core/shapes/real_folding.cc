#include "core/shapes/real_folding.h"

#include <algorithm>

#include "core/evaluator/evaluate.h"

namespace graphdef::shapes {
namespace {

using evaluator::Constant;
using evaluator::IsReal;

bool IsTiny(const Views& views) {
  const std::optional<int64_t> count = views.best->shape.element_count();
  return count > 0 && count <= Tensor::kMaxKeptReals;
}

bool IsTinyAndKnown(const Views& views) {
  return (views.reals != nullptr || !views.best->elements.empty()) && IsTiny(views);
}

void SetElements(const Constant& constant, ValueTable& values, Views& output) {
  if (!IsReal(constant.dtype)) {
    output.best = values.Get(Dims(constant.sizes), constant.Integers());
    return;
  }
  std::vector<double> reals(constant.count());
  for (int64_t i = 0; i < std::ssize(reals); ++i) reals[i] = constant.Real(i);
  output.reals = values.Reals(reals);
}

}  // namespace

bool HasRealsToFold(const NodeType& type) {
  if (type.op_name == "Const") {
    const Tensor* tensor = type.TensorAttr("value");
    return tensor != nullptr && tensor->reals != nullptr && tensor->dtype == type.Type("dtype");
  }
  return (IsReal(type.inputs.TypeAt(0)) || IsReal(type.outputs.TypeAt(0))) &&
         type.outputs.size() <= Tensor::kMaxKeptReals && evaluator::CanEvaluate(type);
}

void FoldReals(const NodeType& type, std::span<const Views> inputs, Views other_outputs,
               ValueTable& values, std::vector<Views>& outputs) {
  if (!std::ranges::all_of(inputs, IsTinyAndKnown)) return;
  outputs.resize(type.outputs.size(), other_outputs);
  if (!std::ranges::all_of(outputs, IsTiny)) return;
  if (type.op_name == "Const") {
    const Tensor& tensor = *type.TensorAttr("value");
    outputs[0].reals = values.Reals(std::span(tensor.reals, *tensor.shape.element_count()));
    return;
  }

  std::vector<Constant> constants;
  for (int64_t i = 0; i < std::ssize(inputs); ++i) {
    std::optional<Constant> constant = KnownConstant(inputs[i], type.inputs.TypeAt(i));
    if (!constant) return;
    constants.push_back(std::move(*constant));
  }
  std::vector<evaluator::Sizes> sizes;
  for (const Views& output : outputs) sizes.push_back(Dims(output.best->shape).sizes());
  const std::optional<std::vector<Constant>> results = evaluator::Evaluate(type, constants, sizes);
  if (!results || !results->front().is_exact) return;
  for (size_t i = 0; i < outputs.size(); ++i) SetElements((*results)[i], values, outputs[i]);
}

std::optional<Constant> KnownConstant(const Views& views, DataType dtype) {
  const std::span<const int64_t> integers = views.best->elements;
  const bool is_known = IsReal(dtype) ? views.reals != nullptr
                                      : evaluator::IsIntegral(dtype) && !integers.empty() &&
                                            std::ranges::count(integers, kUnknownElement) == 0;
  if (!is_known) return std::nullopt;
  Constant constant = Constant::Zeros(dtype, Dims(views.best->shape).sizes());
  for (int64_t i = 0, count = constant.count(); i < count; ++i) {
    if (IsReal(dtype)) {
      constant.SetReal(i, views.reals[i]);
    } else if (!constant.SetInteger(i, integers[i])) {
      return std::nullopt;
    }
  }
  return constant;
}

}  // namespace graphdef::shapes
