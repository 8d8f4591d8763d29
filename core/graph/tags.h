// Explains why a loader would not find the meta graph that it asks a SavedModel for.
#pragma once

#include <set>
#include <string>

#include "core/graph/model.h"

namespace graphdef {

// Returns a message that lists the tags of each meta graph, or "" if `tags` is empty, one of them
// matches, or the file is not a SavedModel. `tags` must be those that the model was given.
std::string WhyTagsMatchNothing(const Model& model, const std::set<std::string>& tags);

}  // namespace graphdef
