// The ops that take a ref to a variable, and what replaces them once the variable is a constant.
#pragma once

#include <string_view>
#include <vector>

namespace graphdef {

struct Node;

// Returns the non-ref equivalent of `op`, or an empty string if it has none.
std::string_view NonRefEquivalent(std::string_view op);

// Returns the positions at which a node of the top level gets a value, although it or the function
// that it calls takes the handle of a variable. Freezing without the functions leaves such inputs.
std::vector<size_t> FrozenHandleInputs(const Node& node);

}  // namespace graphdef
