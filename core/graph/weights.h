// The nodes of the binary graph that holds the weights of an OpenCV text graph.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/schema/data_type.h"

namespace graphdef {

struct Weight {
  std::string op;
  // True for a Const, or a Dequantize of Consts. OpenCV reads no other node from the weights file.
  bool is_constant = false;
  DataType dtype = DataType::kUnknown;
  std::vector<int64_t> dims;
};

using Weights = std::map<std::string, Weight, std::less<>>;  // Keyed by node name.

}  // namespace graphdef
