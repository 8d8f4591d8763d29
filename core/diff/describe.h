// How a change names a vertex, and where it points for it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/diff/change.h"
#include "core/diff/graph_pair.h"

namespace graphdef::diff {

// Names a vertex, or one of its outputs, for a message.
std::string Describe(const Side& side, Edge tensor);
// Returns the place of the vertex's node, function or signature output, if it has one.
std::optional<Place> PlaceOf(const Side& side, uint32_t vertex, std::string_view attr = "");

}  // namespace graphdef::diff
