// Applies the safe fixes, which cannot change what a graph computes.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/analysis/analysis.h"

namespace graphdef {

struct FixedText {
  std::unique_ptr<Analysis> analysis;  // analysis of the fixed text, with all passes run
  Report report;
  size_t fixes = 0;
};

// Runs several rounds, so that overlapping fixes, and fixes that appear only after another fix, are
// applied too.
FixedText ApplySafeFixes(std::string text, Options options);

}  // namespace graphdef
