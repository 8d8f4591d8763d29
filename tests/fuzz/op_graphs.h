// Seeds for the shape functions, which run only on a node whose inputs and attrs are all sound.
#pragma once

#include <string>
#include <vector>

namespace graphdef::fuzz {

// A few graphs of one node for each op that has a shape function.
std::vector<std::string> OneOpGraphs();

}  // namespace graphdef::fuzz
