// Integer arithmetic for constant folding. An unknown operand, an undefined result or an overflow
// gives kUnknownElement.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "core/schema/data_type.h"

namespace graphdef::evaluator {

inline constexpr int64_t kUnknownElement = std::numeric_limits<int64_t>::min();

// `op` is the name of a TensorFlow op.
int64_t ApplyUnary(std::string_view op, int64_t x);
int64_t ApplyBinary(std::string_view op, int64_t x, int64_t y);

// Converts `x` to `type`. Returns kUnknownElement if `x` is out of range, or if `type` is not
// int32, int64 or bool.
int64_t Narrowed(int64_t x, DataType type);

}  // namespace graphdef::evaluator
