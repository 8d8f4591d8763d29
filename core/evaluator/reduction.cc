// Kernels that combine the elements along some axes.
#include <algorithm>

#include "core/evaluator/integer_arithmetic.h"
#include "core/evaluator/kernel.h"

namespace graphdef::evaluator {
namespace {

// Returns the output's elements. `index` leads from each element of the input to its output.
template <typename T, typename Read, typename Combine>
std::vector<T> Combined(const KernelContext& context, StridedIndex index, const Read& read,
                        const Combine& combine) {
  std::vector<T> totals(context.outputs.front().count());
  std::vector<bool> is_started(totals.size());
  for (int64_t i = 0, count = context.in(0).count(); i < count; ++i, index.Next()) {
    T& total = totals[index.position()];
    total = is_started[index.position()] ? combine(total, read(i)) : read(i);
    is_started[index.position()] = true;
  }
  return totals;
}

bool ReduceIntegers(KernelContext& context, const StridedIndex& index) {
  constexpr std::pair<std::string_view, std::string_view> kCombiners[] = {
      {"Sum", "Add"},     {"Prod", "Mul"},       {"Max", "Maximum"},
      {"Min", "Minimum"}, {"All", "LogicalAnd"}, {"Any", "LogicalOr"},
  };
  const auto* combiner =
      std::ranges::find(kCombiners, context.op(), [](const auto& row) { return row.first; });
  if (combiner == std::end(kCombiners)) return false;
  const std::vector<int64_t> totals = Combined<int64_t>(
      context, index, [&](int64_t i) { return context.in(0).Integer(i); },
      [&](int64_t x, int64_t y) { return ApplyBinary(combiner->second, x, y); });
  for (int64_t i = 0; i < std::ssize(totals); ++i) {
    if (totals[i] == kUnknownElement || !context.out().SetInteger(i, totals[i])) return false;
  }
  return true;
}

bool ReduceReals(KernelContext& context, const StridedIndex& index) {
  const Constant& input = context.in(0);
  const std::string_view op = context.op();
  const bool is_sum = op == "Sum" || op == "Mean";
  const bool is_product = op == "Prod";
  const bool is_maximum = op == "Max";
  if (is_sum || is_product) {
    if (ElementSize(input.dtype) == 2) return false;
    context.is_exact = false;  // TensorFlow chooses the order of the operations
  }
  bool is_accepted = true;
  const auto read = [&](int64_t i) {
    double value = input.Real(i);
    is_accepted &= AcceptReal(value, input.dtype, context);
    return value;
  };
  std::vector<double> totals = Combined<double>(context, index, read, [&](double x, double y) {
    if (is_sum || is_product) return is_sum ? x + y : x * y;
    return is_maximum ? std::max(x, y) : std::min(x, y);
  });
  const int64_t terms = op == "Mean" ? input.count() / std::ssize(totals) : 1;
  for (int64_t i = 0; i < std::ssize(totals); ++i) {
    if (!is_accepted || !AcceptReal(totals[i], input.dtype, context)) return false;
    context.out().SetReal(i, totals[i] / static_cast<double>(terms));
  }
  return true;
}

bool Reduce(KernelContext& context) {
  const Constant& input = context.in(0);
  Sizes kept = input.sizes;
  std::vector<bool> is_reduced(kept.size());
  for (const int64_t given : context.in(1).Integers()) {
    const int64_t axis = NormalizedAxis(given, input.rank());
    if (axis < 0 || is_reduced[axis]) return false;
    is_reduced[axis] = true;
    kept[axis] = 1;
  }
  if (input.count() == 0 || ElementCount(kept) != context.out().count()) return false;
  const StridedIndex index = StridedIndex::Broadcasting(kept, input.sizes);
  return IsReal(input.dtype) ? ReduceReals(context, index) : ReduceIntegers(context, index);
}

constexpr Kernel kReductionKernels[] = {{"All Any Max Mean Min Prod Sum", Reduce}};

}  // namespace

Kernels ReductionKernels() { return kReductionKernels; }

}  // namespace graphdef::evaluator
