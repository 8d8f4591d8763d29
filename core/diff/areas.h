// Reads the changes of each area off two matched graphs.
#pragma once

#include <vector>

#include "core/diff/change.h"
#include "core/diff/describe.h"
#include "core/diff/graph_pair.h"

namespace graphdef::diff {

// More changes than this with one cause are told as one.
inline constexpr size_t kMostAlike = 12;
// Place::nodes is cut off at about this length.
inline constexpr size_t kMostListedNodes = 1000;

// Call it first: it sets Side::told, so that the others do not repeat it.
void AddSignatureChanges(GraphPair& pair, std::vector<Change>& changes);
// Tells of nodes that were added, removed, replaced or rewired.
void AddStructureChanges(GraphPair& pair, std::vector<Change>& changes);
// Tells of nodes that have another op, device, attr or name.
void AddNodeChanges(GraphPair& pair, std::vector<Change>& changes);
void AddWeightChanges(GraphPair& pair, std::vector<Change>& changes);
void AddCollectionChanges(GraphPair& pair, std::vector<Change>& changes);

}  // namespace graphdef::diff
