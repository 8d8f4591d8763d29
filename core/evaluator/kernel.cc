#include "core/evaluator/kernel.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace graphdef::evaluator {

bool AcceptReal(double& value, DataType dtype, KernelContext& context) {
  const double least_normal = dtype == DataType::kDouble ? std::numeric_limits<double>::min()
                                                         : std::numeric_limits<float>::min();
  if (value != 0 && std::abs(value) < least_normal) {
    value = std::copysign(0.0, value);
    context.is_exact = false;
  }
  return !std::isnan(value);
}

StridedIndex StridedIndex::Broadcasting(std::span<const int64_t> from, const Sizes& to) {
  Sizes strides = StridesOf(from);
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), to.size() - from.size(), 0);
  return {to, std::move(strides)};
}

bool BroadcastsTo(std::span<const int64_t> from, std::span<const int64_t> to) {
  return from.size() <= to.size() &&
         std::ranges::equal(from, to.last(from.size()),
                            [](int64_t own, int64_t size) { return own == 1 || own == size; });
}

Sizes StridesOf(std::span<const int64_t> sizes) {
  Sizes strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

}  // namespace graphdef::evaluator
