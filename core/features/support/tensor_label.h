// A tensor's dtype and shape in a few characters.
#pragma once

#include <string>

#include "core/schema/attr_value.h"
#include "core/text/quote.h"

namespace graphdef {

// `float[?,3]`, with what is unknown left out.
inline std::string TensorLabel(DataType type, const Shape& shape) {
  constexpr size_t kLongestShape = 48;
  std::string label = type == DataType::kUnknown ? "" : ShortDataTypeName(type);
  if (!shape.unknown_rank) label += Printable(ToString(shape), kLongestShape);
  return label;
}

}  // namespace graphdef
