// Applying the fixes that cannot change what a graph computes.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/analysis/analysis.h"

namespace graphdef {

struct FixedText {
  std::unique_ptr<Analysis> analysis;  // of the text after the fixes; settled
  Report report;
  size_t fixes = 0;
};

// Fixes that touch one another, or that one uncovers, are applied in further rounds.
FixedText ApplySafeFixes(std::string text, Options options);

}  // namespace graphdef
