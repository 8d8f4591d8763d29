// Joins the function libraries and the `versions` of two graphs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

// Returns a new name for each function of `added` whose name `graph` has for something else.
std::map<std::string, std::string> NamesForClashingFunctions(const Graph& graph,
                                                             const Graph& added);

// Returns the text of the file of `graph`, with the functions renamed.
std::string WithFunctionsRenamed(const Graph& graph,
                                 const std::map<std::string, std::string>& names);

// Copies the functions of `added` that `graph` lacks, with their gradients. Returns their number.
size_t AddMissingFunctions(const Graph& graph, const Graph& added, EditSet& edits);

// Gives `graph` the older producer and the stricter consumers, as TensorFlow's importer does.
void MergeVersions(const Graph& graph, const Graph& added, EditSet& edits);

}  // namespace graphdef::refactor
