#include "core/graph/constant_statistics.h"

#include <algorithm>
#include <bit>

#include "core/graph/model.h"

namespace graphdef {
namespace {

double NumberIn(Number value, DataType dtype) {
  switch (dtype) {
    case DataType::kFloat:
      return static_cast<float>(value.real);
    case DataType::kDouble:
      return value.real;
    case DataType::kHalf:
      return HalfToFloat(static_cast<uint16_t>(value.integer));
    case DataType::kBfloat16:
      return std::bit_cast<float>(static_cast<uint32_t>(value.integer) << 16);
    case DataType::kUint64:
      return static_cast<double>(static_cast<uint64_t>(value.integer));
    default:
      return static_cast<double>(value.integer);
  }
}

}  // namespace

std::optional<TensorStatistics> StatisticsOfConstant(const Node& node, int64_t limit) {
  const Tensor* tensor = node.op() == "Const" ? node.type->TensorAttr("value") : nullptr;
  if (tensor == nullptr || node.damaged || !HasStatistics(tensor->dtype)) return std::nullopt;
  const std::optional<int64_t> total = tensor->shape.element_count();
  const int element_size = ElementSize(tensor->dtype);
  if (!total || (tensor->content_size > 0 && tensor->content_size / element_size != *total))
    return std::nullopt;
  const uint64_t count = std::min(*total, limit);

  const Tree tree = node.scope->model->document().Parse(*node.block, {.collapse_runs = false});
  const Field proto = tree.field().Entry("attr", "value").Child("value").Child("tensor");
  TensorStatistics statistics;
  if (tensor->content_size > 0) {
    const auto add = [&](std::string_view piece) { statistics.AddContent(tensor->dtype, piece); };
    const Field content = proto.Child("tensor_content");
    if (const std::optional<Handle> handle = content.handle()) {
      handle->source->CopyTo(handle->offset, count * element_size, add);
    } else {
      add(content.String(count * element_size));
    }
    return statistics;
  }
  double last = 0;
  for (const Number value : proto.Numbers(ValueFieldOf(tensor->dtype), count)) {
    statistics.Add(last = NumberIn(value, tensor->dtype));
  }
  // TensorFlow fills the rest of the tensor with the last value that is written.
  statistics.Add(last, count - statistics.count());
  return statistics;
}

}  // namespace graphdef
