// Layout by Graphviz's `dot`, found on PATH.
#pragma once

#include <string>
#include <string_view>

namespace graphdef {

// Throws InputError if `dot` is missing, fails or takes more than `seconds`, where 0 is no limit.
// Its own messages go to stderr.
std::string DotToSvg(std::string_view dot, unsigned seconds);

}  // namespace graphdef
