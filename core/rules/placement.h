// Finds the nodes that one release of TensorFlow cannot place or run on a machine.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/colocation.h"
#include "core/graph/execution.h"
#include "core/rules/finding.h"
#include "core/schema/release.h"

namespace graphdef::rules {

struct PlacementFault {
  enum Kind : uint8_t {
    kNoKernel,
    kAbsentDevice,
    kNoKernelOnRequestedDevice,
    kNoCommonDevice,
    kDataFormat,
  };
  // The description does not name the node, so nodes with the same fault share it.
  struct Cause {
    Kind kind = kNoKernel;
    std::string_view attr;  // The attr at fault, if there is just one.
    std::string statement;  // A message puts the name of the release between this and `advice`.
    std::string advice;
    bool is_certain = true;  // False if a cluster, a config or a build may let the node run.
    bool has_borrowed_kernels = false;  // True if it rests on another release's GPU kernels.
  };

  const Node* node = nullptr;
  const NodeType* type = nullptr;  // The node's type, with placeholders replaced.
  std::shared_ptr<const Cause> cause;
  Severity severity = Severity::kError;
  bool is_probable_error = false;  // As in Finding.
  const Node* partner = nullptr;   // The node of its colocation group that needs another device.
};

// `machine` is kCpu for a machine without a GPU, and kGpu for one with both devices. The placer
// sees all of the graph's nodes, and in functions only those that run.
std::vector<PlacementFault> PlacementFaults(const Execution& execution, const Release& release,
                                            DeviceType machine, const PlacementOptions& options,
                                            const Interrupt& interrupt = {});

}  // namespace graphdef::rules
