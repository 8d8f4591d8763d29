// What a cut does to the signatures, collections, saver and saved objects around a graph.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/cut.h"

namespace graphdef::refactor {

// Removes what names a node that is gone, and adds notes on that. Returns the graph-level blocks
// that stay.
std::vector<const Block*> CutMetaGraph(const Cut& cut, EditSet& edits,
                                       std::vector<std::string>& notes);

}  // namespace graphdef::refactor
