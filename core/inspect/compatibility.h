// Finds the releases of TensorFlow that load a model, and what stops the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

// The findings of one release that have the same cause.
struct Obstacle {
  Finding first;
  std::string op;      // Empty if the finding is about a device, or not about a node.
  std::string attr;    // Empty if the finding is not about one attr.
  std::string device;  // Empty if the finding is not about a device that a node asks for.
  size_t count = 0;
};

enum class Loads : uint8_t {
  kYes,
  kWithWarnings,
  // The release is not built in and one of its neighbours refuses the model, or it has a probable
  // error.
  kUnknown,
  kNo,
};

struct ReleaseVerdict {
  std::string version;
  Loads loads = Loads::kYes;
  std::vector<Obstacle> obstacles;  // Errors come first, and then the more frequent.

  bool is_loaded() const { return loads <= Loads::kWithWarnings; }
  bool has_probable_error() const;
};

// Each list has a verdict for every one of TargetVersions().
struct Compatibility {
  std::vector<ReleaseVerdict> cpu;
  std::vector<ReleaseVerdict> gpu;
};

// The op registry of `analysis` must have the ops of every built-in release, and its only target
// must be the newest. An error that does not depend on the release stops every release.
Compatibility CompatibilityOf(Analysis& analysis);

// Returns the oldest built-in release that has the model's ops and attrs, and their CPU kernels, or
// "" if none has. It is far quicker than CompatibilityOf, and accepts any `analysis`.
std::string OldestRelease(const Analysis& analysis);

// Returns the refusing releases that are nearest to one that loads the model, oldest first. If none
// loads it, returns the newest of those with the fewest errors.
std::vector<const ReleaseVerdict*> Boundaries(const std::vector<ReleaseVerdict>& verdicts);

}  // namespace graphdef
