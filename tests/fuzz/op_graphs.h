// Seed inputs for the shape functions, which run only on a node with valid inputs and attrs.
#pragma once

#include <string>
#include <vector>

namespace graphdef::fuzz {

// Returns a few graphs for each shape function, each with one node of its op and that node's
// inputs.
std::vector<std::string> OneOpGraphs();

}  // namespace graphdef::fuzz
