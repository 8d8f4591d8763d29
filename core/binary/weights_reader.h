// Reads the binary graph that holds the weights of an OpenCV text graph.
#pragma once

#include "core/graph/weights.h"
#include "core/support/byte_source.h"

namespace graphdef {

// Returns an entry for every node of a binary GraphDef. Throws InputError if the bytes are not a
// binary GraphDef.
Weights ReadWeights(const ByteSource& source);

}  // namespace graphdef
