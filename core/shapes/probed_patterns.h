// The patterns that scripts/probe_shapes found by asking TensorFlow about each op.
#pragma once

#include <string_view>

namespace graphdef {

// The file data/patterns.txt: after a comment, one sorted line of a name and patterns for each op.
std::string_view EmbeddedShapePatterns();

namespace shapes {

// Returns "" if the op has none.
std::string_view ProbedPatterns(std::string_view op);

}  // namespace shapes
}  // namespace graphdef
