// The nodes of the binary graph that holds the weights of an OpenCV text graph.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/schema/attr_value.h"

namespace graphdef {

struct Weight {
  std::string op;
  // True for a Const, or a Dequantize of Consts. OpenCV reads no other node from the weights file.
  bool is_constant = false;
  DataType dtype = DataType::kUnknown;
  std::vector<int64_t> dims;
  int64_t value_count = 0;   // How many values are written, which may be fewer than `dims` says.
  bool has_content = false;  // The values are in `tensor_content`.
  std::vector<int64_t> integers;  // The values of a small integer tensor that lists them all.
};

Weight WeightOf(const Tensor& value);
// Returns the float constant that OpenCV puts in place of a Dequantize of `quantized`.
Weight Dequantized(const Weight& quantized);

using Weights = std::map<std::string, Weight, std::less<>>;  // Keyed by node name.

}  // namespace graphdef
