// Integer arithmetic on elements. What is unknown, undefined or overflows gives kUnknownElement.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/schema/data_type.h"

namespace graphdef::shapes {

// `op` is the name of a TensorFlow op.
int64_t ApplyUnary(std::string_view op, int64_t x);
int64_t ApplyBinary(std::string_view op, int64_t x, int64_t y);

// `x` as an element of an int32, int64 or bool tensor.
int64_t Narrowed(int64_t x, DataType type);

}  // namespace graphdef::shapes
