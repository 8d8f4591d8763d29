// Removes optional parts of a graph, such as devices, debug info and unused nodes.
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

// `what` contains names from kStrippable. A node counts as used if `outputs`, the configured
// fetches or the meta graph depend on it. If `outputs` is empty, the result warns of the removed
// nodes that may be outputs.
Refactoring Strip(const Analysis& analysis, const Graph& graph,
                  const std::vector<std::string>& what, const std::vector<std::string>& outputs);

}  // namespace graphdef::refactor
