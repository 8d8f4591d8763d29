// Hover and definition for checkpoint keys and for the node ids of an object graph.
#pragma once

#include <optional>

#include "core/features/hover.h"

namespace graphdef {

// Both are absent, at little cost, anywhere else.
std::optional<Hover> CheckpointHoverAt(const Analysis& analysis, Offset offset);

struct ObjectLink {
  Span origin;  // the id
  Span target;  // the word `nodes` of the object
};
std::optional<ObjectLink> ObjectDefinitionAt(const Analysis& analysis, Offset offset);

}  // namespace graphdef
