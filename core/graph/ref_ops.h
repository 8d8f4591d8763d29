// The ops that take a ref to a variable, and what replaces them once the variable is a constant.
#pragma once

#include <string_view>

namespace graphdef {

// Returns the non-ref equivalent of `op`, or an empty string if it has none.
std::string_view NonRefEquivalent(std::string_view op);

}  // namespace graphdef
