#include "core/shapes/kernels/kernel_checks.h"

#include <array>

namespace graphdef::shapes {

const ShapeFunction* FindKernelCheck(const NodeType& type) {
  static const FunctionsByOp checks =
      IndexByOp(std::array{IndexChecks(), OperandChecks(), WindowChecks()});
  if (type.origin != OpOrigin::kRegistered) return nullptr;
  const auto found = checks.find(type.op_name);
  return found != checks.end() ? found->second : nullptr;
}

Ints KnownElements(const OpContext& op, int64_t input) {
  const std::span<const int64_t> elements = op.Input(input)->elements;
  Ints known(elements.begin(), elements.end());
  std::erase(known, kUnknownElement);
  return known;
}

}  // namespace graphdef::shapes
