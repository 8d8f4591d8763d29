// Updates the signatures, collections, saver and saved objects of a meta graph after a cut.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/cut.h"

namespace graphdef::refactor {

// Removes the entries that refer to removed nodes, and reports them in `notes`. Returns the
// graph-level blocks that remain.
std::vector<const Block*> CutMetaGraph(const Cut& cut, EditSet& edits,
                                       std::vector<std::string>& notes);

}  // namespace graphdef::refactor
