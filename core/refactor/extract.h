// Extracts the subgraph that the given outputs depend on.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

struct ExtractRequest {
  std::vector<std::string> inputs;  // tensors that become Placeholders
  std::vector<std::string> outputs;
  bool keep_initializers = false;      // also keep the initializers of kept variables and tables
  const Function* function = nullptr;  // if set, names are looked up in its body first
};

// A tensor may lie in a function; the calls that lead to it are then inlined.
Refactoring Extract(const Analysis& analysis, const Graph& graph, ExtractRequest request);

}  // namespace graphdef::refactor
