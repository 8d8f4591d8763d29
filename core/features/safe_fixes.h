// Applies the safe fixes, which are those that the user need not look at: see Fix::safe.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

inline constexpr std::string_view kFixLimitMessage =
    "fixing stopped at its limit of rounds, because each fix led to another; run it again to apply "
    "the rest";

struct FixedText {
  std::unique_ptr<Analysis> analysis;  // analysis of the fixed text, with all passes run
  Report report;
  size_t fixes = 0;
  std::vector<std::string> undone;  // for each rule whose fixes were undone, a message with why
  bool reached_limit = false;       // if true, show kFixLimitMessage to the user
};

// Runs several rounds, so that overlapping fixes, and fixes that appear only after another fix, are
// applied too. The fixes of one rule are applied together, and undone if they add a finding.
FixedText ApplySafeFixes(std::string text, Options options);

}  // namespace graphdef
