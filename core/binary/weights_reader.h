// Reads the binary graph that holds the weights of an OpenCV text graph.
#pragma once

#include <string_view>

#include "core/graph/weights.h"

namespace graphdef {

// Returns an entry for every node of a binary GraphDef. Throws InputError if the bytes are not a
// binary GraphDef.
Weights ReadWeights(std::string_view bytes);

}  // namespace graphdef
