// Hovers on checkpoint keys and on the node ids of an object graph.
#pragma once

#include <optional>

#include "core/features/hover.h"

namespace graphdef {

// Absent, at little cost, anywhere else.
std::optional<Hover> CheckpointHoverAt(const Analysis& analysis, Offset offset);

}  // namespace graphdef
