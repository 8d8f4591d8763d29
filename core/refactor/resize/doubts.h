// Finds nodes that still run after an input's shape has changed, but seem written for the old one.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "core/refactor/resize/size_rules.h"

namespace graphdef::refactor::resize {

// Returns what the node hard-codes, as words that follow its name, or "". `before` and `after` are
// its inputs, and `old_sizes` the sizes that the graph's inputs no longer have.
std::string DoubtAbout(const NodeType& type, const Values& before, const Values& after,
                       const std::set<int64_t>& old_sizes);

}  // namespace graphdef::refactor::resize
