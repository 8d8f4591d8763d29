// Finds what a graph is run for: the outputs that the file names, or else its likely outputs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/execution.h"

namespace graphdef {

// The nodes without consumers, apart from initialisers, savers and unused placeholders.
struct Sinks {
  std::vector<const Node*> all;
  // Those that compute something, and that TensorFlow's own code did not merely leave unused.
  std::vector<const Node*> outputs;
};
Sinks SinksOf(const Graph& graph, const Interrupt& interrupt = {});

bool IsInputOp(std::string_view op);

// Returns whether `endpoint` is an output of a signature that is for callers, not for the loader.
bool IsCallerOutput(const Endpoint& endpoint);

// Returns whether the graph is in a SavedModel and has the tag `serve`.
bool IsServed(const Graph& graph);

// Like ExecutionOf, but if neither a signature nor a fetch names an output, it follows the likely
// outputs.
Execution LikelyExecutionOf(const Graph& graph, std::string_view signature,
                            std::span<const std::string> fetches, const Interrupt& interrupt = {});

}  // namespace graphdef
