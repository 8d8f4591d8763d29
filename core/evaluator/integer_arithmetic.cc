#include "core/evaluator/integer_arithmetic.h"

#include <algorithm>
#include <utility>

namespace graphdef::evaluator {
namespace {

int64_t Product(int64_t x, int64_t y) {
  int64_t product = 0;
  return __builtin_mul_overflow(x, y, &product) ? kUnknownElement : product;
}

int64_t Power(int64_t base, int64_t exponent) {
  if (exponent < 0 || exponent > 63) return kUnknownElement;
  int64_t power = 1;
  while (exponent-- > 0 && power != kUnknownElement) power = Product(power, base);
  return power;
}

int64_t Divide(std::string_view op, int64_t x, int64_t y) {
  if (y == 0) return kUnknownElement;
  const bool truncation_rounds_up = x % y != 0 && (x < 0) != (y < 0);
  if (op == "Div" || op == "TruncateDiv") return x / y;
  if (op == "Mod" || op == "TruncateMod") return x % y;
  if (op == "FloorDiv") return truncation_rounds_up ? x / y - 1 : x / y;
  if (op == "FloorMod") return truncation_rounds_up ? x % y + y : x % y;
  return kUnknownElement;
}

}  // namespace

int64_t ApplyUnary(std::string_view op, int64_t x) {
  if (x == kUnknownElement) return x;
  if (op == "Abs") return x < 0 ? -x : x;
  if (op == "LogicalNot") return x == 0;
  if (op == "Neg") return -x;
  if (op == "Sign") return std::clamp<int64_t>(x, -1, 1);
  if (op == "Square") return Product(x, x);
  return kUnknownElement;
}

int64_t ApplyBinary(std::string_view op, int64_t x, int64_t y) {
  if (x == kUnknownElement || y == kUnknownElement) return kUnknownElement;
  int64_t result = 0;
  if (op == "Add" || op == "AddV2") {
    return __builtin_add_overflow(x, y, &result) ? kUnknownElement : result;
  }
  if (op == "Sub") return __builtin_sub_overflow(x, y, &result) ? kUnknownElement : result;
  if (op == "Mul") return Product(x, y);
  if (op == "Pow") return Power(x, y);
  if (op == "Maximum" || op == "LogicalOr") return std::max(x, y);
  if (op == "Minimum" || op == "LogicalAnd") return std::min(x, y);
  if (op == "Equal") return x == y;
  if (op == "NotEqual") return x != y;
  if (op == "Less") return x < y;
  if (op == "LessEqual") return x <= y;
  if (op == "Greater") return x > y;
  if (op == "GreaterEqual") return x >= y;
  return Divide(op, x, y);
}

int64_t Narrowed(int64_t x, DataType type) {
  if (x == kUnknownElement || type == DataType::kInt64) return x;
  if (type == DataType::kBool) return x != 0;
  return type == DataType::kInt32 && std::in_range<int32_t>(x) ? x : kUnknownElement;
}

}  // namespace graphdef::evaluator
