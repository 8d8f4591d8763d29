// Updates the signatures, collections, saver and saved objects of a meta graph after a cut.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/cut.h"

namespace graphdef::refactor {

// Removes the collection's values that name a removed node. Returns true if that empties it.
bool RemoveFromCollection(const Model& model, const Block& collection,
                          const std::function<bool(const NameSite&)>& is_gone, EditSet& edits);

// Removes the entries that refer to removed nodes, and reports them in `notes`. Returns the
// graph-level blocks that remain.
std::vector<const Block*> CutMetaGraph(const Cut& cut, EditSet& edits,
                                       std::vector<std::string>& notes);

}  // namespace graphdef::refactor
