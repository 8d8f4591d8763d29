// Kernels that compute each element alone. Reals are computed as doubles and then rounded, which
// for the basic operations gives the same bits as arithmetic in a narrower type.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/evaluator/integer_arithmetic.h"
#include "core/evaluator/kernel.h"

namespace graphdef::evaluator {
namespace {

enum class Rounding : uint8_t { kExact, kApproximate };

struct RealFunction {
  std::string_view op;
  Rounding rounding;
  double (*apply)(double x, double y);  // a unary function ignores `y`
};

using enum Rounding;
constexpr RealFunction kRealFunctions[] = {
    {"Abs", kExact, [](double x, double) { return std::abs(x); }},
    {"Ceil", kExact, [](double x, double) { return std::ceil(x); }},
    {"Floor", kExact, [](double x, double) { return std::floor(x); }},
    {"Neg", kExact, [](double x, double) { return -x; }},
    {"Relu", kExact, [](double x, double) { return std::max(x, 0.0); }},
    {"Relu6", kExact, [](double x, double) { return std::clamp(x, 0.0, 6.0); }},
    {"Rint", kExact, [](double x, double) { return std::nearbyint(x); }},
    {"Round", kExact, [](double x, double) { return std::nearbyint(x); }},
    {"Sign", kExact, [](double x, double) { return x == 0 ? 0 : std::copysign(1.0, x); }},
    {"Square", kExact, [](double x, double) { return x * x; }},
    {"Cos", kApproximate, [](double x, double) { return std::cos(x); }},
    {"Erf", kApproximate, [](double x, double) { return std::erf(x); }},
    {"Exp", kApproximate, [](double x, double) { return std::exp(x); }},
    {"Expm1", kApproximate, [](double x, double) { return std::expm1(x); }},
    {"Log", kApproximate, [](double x, double) { return std::log(x); }},
    {"Log1p", kApproximate, [](double x, double) { return std::log1p(x); }},
    {"Reciprocal", kApproximate, [](double x, double) { return 1 / x; }},
    {"Rsqrt", kApproximate, [](double x, double) { return 1 / std::sqrt(x); }},
    {"Sigmoid", kApproximate, [](double x, double) { return 1 / (1 + std::exp(-x)); }},
    {"Sin", kApproximate, [](double x, double) { return std::sin(x); }},
    {"Sqrt", kApproximate, [](double x, double) { return std::sqrt(x); }},
    {"Tanh", kApproximate, [](double x, double) { return std::tanh(x); }},
    {"Add", kExact, [](double x, double y) { return x + y; }},
    {"AddV2", kExact, [](double x, double y) { return x + y; }},
    {"Div", kExact, [](double x, double y) { return x / y; }},
    {"Maximum", kExact, [](double x, double y) { return std::max(x, y); }},
    {"Minimum", kExact, [](double x, double y) { return std::min(x, y); }},
    {"Mul", kExact, [](double x, double y) { return x * y; }},
    {"RealDiv", kExact, [](double x, double y) { return x / y; }},
    {"Sub", kExact, [](double x, double y) { return x - y; }},
    {"Pow", kApproximate, [](double x, double y) { return std::pow(x, y); }},
    {"SquaredDifference", kApproximate, [](double x, double y) { return (x - y) * (x - y); }},
    {"Equal", kExact, [](double x, double y) -> double { return x == y; }},
    {"Greater", kExact, [](double x, double y) -> double { return x > y; }},
    {"GreaterEqual", kExact, [](double x, double y) -> double { return x >= y; }},
    {"Less", kExact, [](double x, double y) -> double { return x < y; }},
    {"LessEqual", kExact, [](double x, double y) -> double { return x <= y; }},
    {"NotEqual", kExact, [](double x, double y) -> double { return x != y; }},
};

// Sets each element of the output to `apply` of the elements of `x` and `y` that broadcast to it.
bool MapReals(KernelContext& context, const Constant& x, const Constant& y,
              double (*apply)(double, double)) {
  Constant& out = context.out();
  if (!BroadcastsTo(x.sizes, out.sizes) || !BroadcastsTo(y.sizes, out.sizes)) return false;
  StridedIndex left = StridedIndex::Broadcasting(x.sizes, out.sizes);
  StridedIndex right = StridedIndex::Broadcasting(y.sizes, out.sizes);
  for (int64_t i = 0, count = out.count(); i < count; ++i, left.Next(), right.Next()) {
    double a = x.Real(left.position());
    double b = y.Real(right.position());
    if (!AcceptReal(a, x.dtype, context) || !AcceptReal(b, x.dtype, context)) return false;
    double result = apply(a, b);
    if (!AcceptReal(result, x.dtype, context)) return false;
    if (out.dtype == DataType::kBool) {
      out.SetInteger(i, result != 0);
    } else {
      out.SetReal(i, result);
    }
  }
  return true;
}

bool MapIntegers(KernelContext& context, std::string_view op, const Constant& x,
                 const Constant& y) {
  Constant& out = context.out();
  if (!BroadcastsTo(x.sizes, out.sizes) || !BroadcastsTo(y.sizes, out.sizes)) return false;
  StridedIndex left = StridedIndex::Broadcasting(x.sizes, out.sizes);
  StridedIndex right = StridedIndex::Broadcasting(y.sizes, out.sizes);
  for (int64_t i = 0, count = out.count(); i < count; ++i, left.Next(), right.Next()) {
    const int64_t a = x.Integer(left.position());
    const int64_t result = context.inputs.size() == 1
                               ? ApplyUnary(op, a)
                               : ApplyBinary(op, a, y.Integer(right.position()));
    if (result == kUnknownElement || !out.SetInteger(i, result)) return false;
  }
  return true;
}

bool Map(KernelContext& context, std::string_view op, const Constant& x, const Constant& y) {
  if (!IsReal(x.dtype)) return MapIntegers(context, op, x, y);
  const auto* function = std::ranges::find(kRealFunctions, op, &RealFunction::op);
  if (function == std::end(kRealFunctions)) return false;
  if (function->rounding == kApproximate) {
    // With 16 bits, the roundings inside TensorFlow's kernel show in the result.
    if (ElementSize(x.dtype) == 2) return false;
    context.is_exact = false;
  }
  return MapReals(context, x, y, function->apply);
}

bool Elementwise(KernelContext& context) {
  return Map(context, context.op(), context.in(0), context.inputs.back());
}

bool BiasAdd(KernelContext& context) {
  const Constant& value = context.in(0);
  Constant bias = context.in(1);
  if (value.rank() < 2 || bias.rank() != 1) return false;
  const bool is_channels_first = context.type.String("data_format") == "NCHW";
  if (value.sizes[is_channels_first ? 1 : value.rank() - 1] != bias.count()) return false;
  if (is_channels_first) bias.sizes.resize(value.rank() - 1, 1);
  return Map(context, "Add", value, bias);
}

bool AddN(KernelContext& context) {
  if (IsReal(context.out().dtype) && context.inputs.size() > 2) {
    if (ElementSize(context.out().dtype) == 2) return false;
    context.is_exact = false;  // TensorFlow chooses the order of the additions
  }
  if (std::ranges::any_of(context.inputs, [&](const Constant& term) {
        return term.sizes != context.out().sizes;
      })) {
    return false;
  }
  context.out().bytes = context.in(0).bytes;
  return std::ranges::all_of(context.inputs.subspan(1), [&](const Constant& term) {
    return Map(context, "Add", context.out(), term);
  });
}

bool Cast(KernelContext& context) {
  constexpr double kMaxExactInteger = 0x1p53;
  const Constant& x = context.in(0);
  Constant& out = context.out();
  if (context.Flag("Truncate") || x.sizes != out.sizes) return false;
  for (int64_t i = 0, count = out.count(); i < count; ++i) {
    if (IsIntegral(x.dtype) && IsIntegral(out.dtype)) {
      const int64_t value = x.Integer(i);
      if (!out.SetInteger(i, out.dtype == DataType::kBool ? value != 0 : value)) return false;
      continue;
    }
    double value = IsReal(x.dtype) ? x.Real(i) : static_cast<double>(x.Integer(i));
    if (!AcceptReal(value, x.dtype, context) || !AcceptReal(value, out.dtype, context))
      return false;
    if (!(IsReal(x.dtype) && IsReal(out.dtype)) && std::abs(value) >= kMaxExactInteger)
      return false;
    if (IsReal(out.dtype)) {
      out.SetReal(i, value);
    } else if (!out.SetInteger(
                   i, out.dtype == DataType::kBool ? value != 0 : static_cast<int64_t>(value))) {
      return false;
    }
  }
  return true;
}

bool Select(KernelContext& context) {
  Constant& out = context.out();
  Sizes condition_sizes = context.in(0).sizes;
  // A vector chooses whole rows in Select, but broadcasts as usual in SelectV2.
  if (context.op() == "Select" && condition_sizes.size() == 1) {
    condition_sizes.resize(std::max<size_t>(out.sizes.size(), 1), 1);
  }
  std::vector<StridedIndex> indices;
  for (const Sizes* sizes :
       {&std::as_const(condition_sizes), &context.in(1).sizes, &context.in(2).sizes}) {
    if (!BroadcastsTo(*sizes, out.sizes)) return false;
    indices.push_back(StridedIndex::Broadcasting(*sizes, out.sizes));
  }
  const int width = ElementSize(out.dtype);
  for (int64_t i = 0, count = out.count(); i < count; ++i) {
    const size_t chosen = context.in(0).Integer(indices[0].position()) != 0 ? 1 : 2;
    context.in(chosen).bytes.copy(&out.bytes[i * width], width, indices[chosen].position() * width);
    for (StridedIndex& index : indices) index.Next();
  }
  return true;
}

bool ConstantLike(KernelContext& context) {
  Constant& out = context.out();
  for (int64_t i = 0, count = out.count(); i < count && context.op() == "OnesLike"; ++i) {
    if (IsReal(out.dtype)) {
      out.SetReal(i, 1);
    } else {
      out.SetInteger(i, 1);
    }
  }
  return true;
}

// Only for integers: releases of TensorFlow differ in how they round a range of reals.
bool Range(KernelContext& context) {
  Constant& out = context.out();
  if (IsReal(out.dtype) || context.in(0).count() != 1 || context.in(2).count() != 1) return false;
  int64_t value = context.in(0).Integer(0);
  for (int64_t i = 0, count = out.count(); i < count; ++i) {
    if (value == kUnknownElement || !out.SetInteger(i, value)) return false;
    value = ApplyBinary("Add", value, context.in(2).Integer(0));
  }
  return true;
}

constexpr Kernel kElementwiseKernels[] = {
    {"Abs Ceil Cos Erf Exp Expm1 Floor Log Log1p LogicalNot Neg Reciprocal Relu Relu6 Rint Round "
     "Rsqrt Sigmoid Sign Sin Sqrt Square Tanh "
     "Add AddV2 Div Equal FloorDiv FloorMod Greater GreaterEqual Less LessEqual LogicalAnd "
     "LogicalOr Maximum Minimum Mod Mul NotEqual Pow RealDiv SquaredDifference Sub TruncateDiv "
     "TruncateMod",
     Elementwise},
    {"BiasAdd", BiasAdd},
    {"AddN", AddN},
    {"Cast", Cast},
    {"Select SelectV2", Select},
    {"OnesLike ZerosLike", ConstantLike},
    {"Range", Range},
};

}  // namespace

Kernels ElementwiseKernels() { return kElementwiseKernels; }

}  // namespace graphdef::evaluator
