// Draws one node with its producers and consumers.
#pragma once

#include <cstddef>
#include <span>

#include "core/analysis/analysis.h"
#include "core/view/picture.h"

namespace graphdef {

inline constexpr size_t kDefaultDepth = 2;

// Follows edges up to `depth` steps upstream and downstream, nearest nodes first. A cycle through
// `centre` is drawn completely if it fits within `max_boxes`.
Picture DrawNeighbourhood(const Analysis& analysis, std::span<const Finding> findings,
                          const Node& centre, size_t depth = kDefaultDepth,
                          size_t max_boxes = kDefaultMaxBoxes);

}  // namespace graphdef
