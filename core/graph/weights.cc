#include "core/graph/weights.h"

namespace graphdef {

Weight WeightOf(const Tensor& value) {
  const bool has_content = value.content_size > 0 && ElementSize(value.dtype) > 0;
  Weight weight{.op = "Const",
                .is_constant = true,
                .dtype = value.dtype,
                .dims = {value.shape.dims.begin(), value.shape.dims.end()},
                .value_count =
                    has_content ? value.content_size / ElementSize(value.dtype) : value.value_count,
                .has_content = has_content};
  if (value.integers && std::ssize(*value.integers) == weight.value_count)
    weight.integers.assign(value.integers->begin(), value.integers->end());
  return weight;
}

Weight Dequantized(const Weight& quantized) {
  return {.op = "Dequantize",
          .is_constant = true,
          .dtype = DataType::kFloat,
          .dims = quantized.dims,
          .value_count = quantized.value_count,
          .has_content = true};
}

}  // namespace graphdef
