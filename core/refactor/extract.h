// Cutting a graph down to what some outputs need.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

struct ExtractRequest {
  std::vector<std::string> inputs;  // tensors that become Placeholders
  std::vector<std::string> outputs;
  bool keep_initializers = false;  // of the variables and tables that stay
};

Refactoring Extract(const Analysis& analysis, const Graph& graph, const ExtractRequest& request);

}  // namespace graphdef::refactor
