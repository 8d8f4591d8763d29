// The `gradient` entries of a graph's library.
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

std::vector<Gradient> GradientsOf(const Graph& graph);  // those that are not damaged

}  // namespace graphdef::rules
