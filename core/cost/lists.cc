// The part of Walker that remembers what is stored in tensor lists and tensor arrays. Their ops
// declare an element shape from the time of export, in which the batch size is still unknown.
#include "core/cost/walker.h"

namespace graphdef::cost {

void Walker::TrackLists(Site site, const NodeType& type, const Operands& inputs,
                        Operands& outputs) {
  using shapes::Dims;
  const std::string_view op = type.op_name;
  const auto is = [&](std::string_view verb) {
    return op.substr(op.starts_with("TensorList") ? 10 : 11).starts_with(verb);
  };
  if (inputs.empty() || outputs.empty()) return;
  const auto input = [&](std::string_view name) -> const Operand* {
    const ArgRange* arg = type.inputs.Find(name);
    return arg != nullptr && arg->begin < std::ssize(inputs) ? &inputs[arg->begin] : nullptr;
  };
  Operand& output = outputs[0];
  if (op == "EmptyTensorList" || op == "TensorArrayV3" || is("Reserve") || is("FromTensor")) {
    output.list = &(lists_[{site.call, site.node}] = {});
    if (op == "TensorArrayV3" && !type.Bool("dynamic_size").value_or(false)) {
      output.list->size = inputs[0];
    }
  }
  List* list = output.list != nullptr ? output.list : inputs[0].list;
  if (list == nullptr) return;
  if (type.outputs.TypeAt(0) == DataType::kVariant) output.list = list;

  const auto store = [&](const Operand* stored, int64_t from_axis) {
    if (stored == nullptr) return;
    Operand element = *stored;
    element.value = values_.Get(Dims(stored->value->shape).From(from_axis));
    list->element = list->element ? Either(site, *list->element, element) : element;
  };
  const auto load = [&](Operand& loaded, const Dims& front) {
    if (!list->element) return;
    const Dims shape = front + Dims(list->element->value->shape);
    if (const shapes::Value* refined = values_.Refine(loaded.value, shape)) loaded.value = refined;
    if (loaded.reason == Ledger::kNone) loaded.reason = list->element->reason;
  };
  const bool is_array = op.starts_with("TensorArray");
  if (is("SetItem") || is("Write") || op == "TensorListPushBack") {
    store(input(is_array ? "value" : is("SetItem") ? "item" : "tensor"), 0);
  } else if (is("FromTensor") || is("Scatter")) {
    store(input(is_array ? "value" : "tensor"), 1);
  } else if (is("GetItem") || is("Read") || is("PopBack")) {
    load(outputs.back(), Dims::Scalar());
  } else if (is("Stack") || is("Gather")) {
    load(output, Dims{shapes::kUnknownDim});
  } else if (is("Size") && list->size) {
    output = *list->size;
  } else if (is("Split") || is("ConcatLists") || is("PushBackBatch")) {
    list->element = Unknown(Ledger::kNone);
  }
}

}  // namespace graphdef::cost
