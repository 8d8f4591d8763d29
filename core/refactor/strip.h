// Removing what a graph can do without.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/declaration.h"

namespace graphdef::refactor {

inline constexpr Choice kStrippable[] = {
    {"devices", "Remove each node's device"},
    {"colocations", "Remove _class attrs"},
    {"output-shapes", "Remove _output_shapes attrs"},
    {"debug-info", "Remove the debug info of nodes and of the graph"},
    {"default-attrs", "Remove attrs that have their default value"},
    {"unused-nodes", "Remove nodes that no output needs"},
    {"unused-functions", "Remove functions that nothing calls"},
};

// `what` holds items of kStrippable. Nodes are in use if `outputs`, the configured fetches or the
// meta graph need them.
Refactoring Strip(const Analysis& analysis, const Graph& graph,
                  const std::vector<std::string>& what, const std::vector<std::string>& outputs);

}  // namespace graphdef::refactor
