// Makes a graph smaller and quicker without changing what it computes.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/declaration.h"

namespace graphdef::refactor {

// In the order in which they run.
inline constexpr Choice kOptimizerPasses[] = {
    {"inline", "Put the bodies of functions in place of their calls"},
    {"branches", "Remove the branches that a constant condition never takes"},
    {"check-numerics", "Remove the checks for NaN and infinity"},
    {"identities", "Remove the nodes that pass their input on"},
    {"control-edges", "Remove the control edges that order nothing"},
    {"batch-norms", "Fold batch norms into the convolution or MatMul before them"},
    {"constants", "Compute what depends only on constants and known shapes"},
    {"duplicates", "Merge equal nodes"},
    {"unused", "Remove the nodes and functions that no output needs"},
};

struct OptimizeRequest {
  std::vector<std::string> inputs;  // nodes that callers feed, though they are not placeholders
  std::vector<std::string> outputs;
  std::vector<std::string> only;  // names of passes; empty for all
  std::vector<std::string> skip;
};

Refactoring Optimize(const Analysis& analysis, const Graph& graph, const OptimizeRequest& request);

}  // namespace graphdef::refactor
