// Hovers on checkpoint keys and on the node ids of an object graph.
#pragma once

#include <optional>

#include "core/features/hover.h"

namespace graphdef {

// Returns nullopt quickly if `offset` is not on a checkpoint key or an object graph's node id.
std::optional<Hover> CheckpointHoverAt(const Analysis& analysis, Offset offset);

}  // namespace graphdef
