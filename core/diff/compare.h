// Says what changed between two models. docs/diff.md describes the result.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/diff/change.h"
#include "core/support/interrupt.h"

namespace graphdef {
class Analysis;
}

namespace graphdef::diff {

struct ComparedModel {
  // It must hold a graph. The variables are those of its Options::folder, and Options::tags and
  // Options::signature narrow the comparison.
  const Analysis* analysis = nullptr;
  std::map<std::string, uint64_t>
      assets;  // The hash of each file under `assets` and `assets.extra`.
};

bool HasSignature(const ComparedModel& model, const std::string& key);

// Reads nothing but its arguments, which must be two different analyses. It may use a second
// thread.
Comparison Compare(const ComparedModel& before, const ComparedModel& after,
                   const Interrupt& interrupt = {});

}  // namespace graphdef::diff
