// A short label for a tensor's dtype and shape.
#pragma once

#include <string>

#include "core/schema/attr_value.h"
#include "core/text/quote.h"

namespace graphdef {

// Returns text such as `float[?,3]`, omitting the dtype or shape if it is unknown.
inline std::string TensorLabel(DataType type, const Shape& shape) {
  constexpr size_t kLongestShape = 48;
  std::string label = type == DataType::kUnknown ? "" : ShortDataTypeName(type);
  if (!shape.unknown_rank) label += Printable(ToString(shape), kLongestShape);
  return label;
}

}  // namespace graphdef
