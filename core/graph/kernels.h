// Looks up the kernels that can run a node, as TensorFlow's placer does.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/graph/node_type.h"
#include "core/schema/release.h"

namespace graphdef {

std::string_view DeviceTypeName(DeviceType device);  // Returns "CPU", "GPU" or "XLA_CPU".

// Returns `release` if it knows its kernels for the device, or is the user's build. Otherwise
// returns the nearest built-in release that knows them, or null.
const Release* NearestReleaseWithKernels(const Release& release, DeviceType device);

// Like Release::Kernels, but for an op that TensorFlow replaces before placement, it returns the
// kernels of the replacement.
std::span<const Kernel> KernelsOf(const Release& release, std::string_view op, DeviceType device);

// Returns whether a kernel for the device accepts the node's dtypes. Returns nullopt if the answer
// is unknown: the release lacks the op or does not know the device's kernels, or a dtype is
// missing, is a placeholder, or is one that the op's signature refuses.
std::optional<bool> HasKernel(const Release& release, const NodeType& type, DeviceType device);

// Describes the dtypes that the op's kernels for the device accept, as in
// "T = float, double; Tidx = int32". Returns "any dtype" if they have no constraints, and "" if
// there are no kernels. Not every combination of the listed dtypes need have a kernel.
std::string KernelTypesText(const Release& release, std::string_view op, DeviceType device);

// Says why HasKernel is false although the op has kernels for the device.
struct KernelMismatch {
  std::string_view attr;  // The one attr whose change would find a kernel. Empty if there is none.
  std::string given;      // The node's values, as in "T = half".
  std::string accepted;   // The values that have a kernel, as in "T = float, double".
};
KernelMismatch ExplainKernelMismatch(const Release& release, const NodeType& type,
                                     DeviceType device);

}  // namespace graphdef
