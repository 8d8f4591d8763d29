// Pairs the vertices of two graphs by their structure, in about linear time. Whatever the pairs
// are, the differences between them describe the change in full; good pairs make that short.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/diff/fingerprints.h"

namespace graphdef::diff {

// For the old graph and the new one, each vertex's partner in the other, or kNoVertex.
using Matching = std::array<std::vector<uint32_t>, 2>;
using VertexPair = std::pair<uint32_t, uint32_t>;

// `anchors` are known to correspond, such as the outputs with the same key.
Matching Match(const Fingerprints& before, const Fingerprints& after,
               const std::vector<VertexPair>& anchors, const Interrupt& interrupt);

}  // namespace graphdef::diff
