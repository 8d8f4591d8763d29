// A Release holds the ops and kernels of one build of TensorFlow: a built-in release, or the user's
// own build.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema/op_def.h"

namespace graphdef {

// Before 2.4, a build with XLA also gives each session an XLA_CPU device, which has its own
// kernels.
enum class DeviceType : uint8_t { kCpu, kGpu, kXlaCpu };

// The placer may choose a kernel for a node if the node's `_kernel` attr equals `label`, and each
// constraint allows every dtype in the attr that it names.
struct Kernel {
  struct Constraint {
    std::string_view attr;
    std::vector<DataType> allowed;
  };

  std::vector<Constraint> constraints;
  std::string_view label;  // Most kernels have none.
};

// The methods are thread-safe, and decode an op's facts on first use. What they return lives as
// long as the Release.
class Release {
 public:
  virtual ~Release() = default;

  // Returns null if the release lacks the op. Built-in releases that have the same signature for an
  // op usually return the same pointer.
  virtual const OpDef* FindOp(std::string_view name) const = 0;
  virtual std::vector<std::string_view> OpNames() const = 0;  // Sorted alphabetically.

  // Returns the op's kernels for the device, including those that are registered for any device.
  // The result says nothing unless knows_kernels(device) is true.
  virtual std::span<const Kernel> Kernels(std::string_view op, DeviceType device) const = 0;
  bool knows_kernels(DeviceType device) const {
    return device != DeviceType::kGpu || knows_gpu_kernels;
  }
  bool HasDataType(DataType type) const;

  std::string name;  // The major and minor version, such as "2.4".
  int32_t graph_def_version = 0;
  // Whether the loader accepts a node with an attr that its op does not declare.
  bool ignores_unknown_attrs = false;
  std::vector<DataType> dtypes;  // Without the ref types. It is empty if they are not known.
  // Only a CUDA build lists the GPU's kernels. If this is false for the user's own build, that
  // build cannot use a GPU; for a built-in release, the kernels are only unknown.
  bool knows_gpu_kernels = false;
  bool is_users_build = false;
};

// Returns the releases whose facts are built in, oldest first. Not every release is among them.
std::span<const std::shared_ptr<const Release>> BuiltinReleases();

// Reads a file that scripts/export_tensorflow.py wrote. Throws InputError for any other text.
std::shared_ptr<const Release> ReadExportedRelease(std::string_view text);

}  // namespace graphdef
