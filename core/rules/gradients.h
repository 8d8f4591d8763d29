// Reads the `gradient` entries of a graph's function library.
#pragma once

#include <string>
#include <vector>

#include "core/graph/model.h"

namespace graphdef::rules {

struct Gradient {
  struct Name {
    std::string text;
    Span span;
  };
  Name function;
  Name gradient;
};

// Returns the library's `gradient` entries, skipping those with syntax errors.
std::vector<Gradient> GradientsOf(const Graph& graph);

}  // namespace graphdef::rules
