// Rewrites the places where a file declares shapes: attrs, signatures and saved objects.
#pragma once

#include <cstdint>

#include "core/refactor/resize/trace.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor::resize {

// Makes the TensorShapeProto `field` say `shape`, changing only the sizes if the rank stays.
// Returns whether it said something else.
bool WriteShape(Field field, const Dims& shape, EditSet& edits);

// Brings every declared shape in line with `trace`, and returns the number that changed.
int64_t UpdateDeclaredShapes(const Graph& graph, const Trace& trace, EditSet& edits);

}  // namespace graphdef::refactor::resize
