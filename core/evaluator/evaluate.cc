#include "core/evaluator/evaluate.h"

#include <algorithm>
#include <unordered_map>

#include "core/evaluator/kernel.h"
#include "core/text/split.h"

namespace graphdef::evaluator {
namespace {

// Many of TensorFlow's kernels refuse more dimensions than this.
constexpr size_t kMaxKernelRank = 5;
// With this limit, no product of sizes overflows, even beside a dimension of size 0.
constexpr double kMaxElements = 1e10;

const Kernel* FindKernel(std::string_view op) {
  static const auto index = [] {
    std::unordered_map<std::string_view, const Kernel*> kernels;
    for (const Kernels family :
         {ElementwiseKernels(), MatrixKernels(), RearrangingKernels(), ReductionKernels()}) {
      for (const Kernel& kernel : family) {
        for (std::string_view ops = kernel.ops; !ops.empty();) {
          kernels.emplace(TakeUntil(ops, ' '), &kernel);
        }
      }
    }
    return kernels;
  }();
  const auto found = index.find(op);
  return found != index.end() ? found->second : nullptr;
}

bool AreNumbers(const Ports& ports) {
  return ports.known && std::ranges::all_of(ports.args, [](const ArgRange& arg) {
           return IsReal(arg.type) || IsIntegral(arg.type);
         });
}

bool AreSupported(const Sizes& sizes) {
  double count = 1;
  for (const int64_t size : sizes) count *= static_cast<double>(std::max<int64_t>(size, 1));
  return sizes.size() <= kMaxKernelRank && count <= kMaxElements;
}

}  // namespace

bool CanEvaluate(const NodeType& type) {
  return type.origin == OpOrigin::kRegistered && FindKernel(type.op_name) != nullptr &&
         AreNumbers(type.inputs) && AreNumbers(type.outputs);
}

bool IsDiscontinuous(const NodeType& type) {
  constexpr std::string_view kSteps[] = {"Ceil",     "DivNoNan", "Floor",       "FloorDiv",
                                         "FloorMod", "Mod",      "Range",       "Rint",
                                         "Round",    "Sign",     "TruncateDiv", "TruncateMod"};
  return IsReal(type.inputs.TypeAt(0)) &&
         (IsIntegral(type.outputs.TypeAt(0)) || std::ranges::count(kSteps, type.op_name) > 0);
}

std::optional<std::vector<Constant>> Evaluate(const NodeType& type,
                                              std::span<const Constant> inputs,
                                              std::span<const Sizes> output_sizes) {
  if (!CanEvaluate(type) || std::ssize(inputs) != type.inputs.size() || output_sizes.empty() ||
      std::ssize(output_sizes) != type.outputs.size()) {
    return std::nullopt;
  }
  KernelContext context{type, inputs};
  for (int64_t i = 0; i < std::ssize(inputs); ++i) {
    if (inputs[i].dtype != type.inputs.TypeAt(i) || !AreSupported(inputs[i].sizes)) {
      return std::nullopt;
    }
    context.is_exact = context.is_exact && inputs[i].is_exact;
  }
  for (int64_t i = 0; i < std::ssize(output_sizes); ++i) {
    if (!AreSupported(output_sizes[i])) return std::nullopt;
    context.outputs.push_back(Constant::Zeros(type.outputs.TypeAt(i), output_sizes[i]));
  }
  if (!FindKernel(type.op_name)->run(context) || (!context.is_exact && IsDiscontinuous(type))) {
    return std::nullopt;
  }
  for (Constant& output : context.outputs) output.is_exact = context.is_exact;
  return std::move(context.outputs);
}

}  // namespace graphdef::evaluator
