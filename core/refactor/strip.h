// Removing what a graph can do without.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

inline constexpr std::array<std::string_view, 7> kStrippable = {
    "devices",       "colocations",  "output-shapes",   "debug-info",
    "default-attrs", "unused-nodes", "unused-functions"};

// `what` holds items of kStrippable. Nodes are in use if `outputs`, the configured fetches or the
// meta graph need them.
Refactoring Strip(const Analysis& analysis, const Graph& graph,
                  const std::vector<std::string>& what, const std::vector<std::string>& outputs);

}  // namespace graphdef::refactor
