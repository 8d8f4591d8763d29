// Go to definition for a node id in a SavedModel's object graph.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/graph/object_graph.h"

namespace graphdef {

struct ObjectLink {
  Span origin;  // the id under the cursor
  Span target;  // the field name `nodes` that starts the referenced object
  int64_t id = 0;
  std::vector<SavedObject> objects;  // the whole object graph
};

// Returns nullopt quickly unless the cursor is on the id of an object.
std::optional<ObjectLink> ObjectDefinitionAt(const Analysis& analysis, Offset offset);

}  // namespace graphdef
