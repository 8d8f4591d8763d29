// The picture of one node with what feeds it and what it feeds.
#pragma once

#include <cstddef>
#include <span>

#include "core/analysis/analysis.h"
#include "core/view/picture.h"

namespace graphdef {

inline constexpr size_t kDefaultDepth = 2;

// Follows edges up to `depth` steps each way, nearest first. A cycle through `centre` is drawn
// whole if it fits.
Picture DrawNeighbourhood(const Analysis& analysis, std::span<const Finding> findings,
                          const Node& centre, size_t depth = kDefaultDepth,
                          size_t max_boxes = kDefaultMaxBoxes);

}  // namespace graphdef
