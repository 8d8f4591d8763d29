// Layout by Graphviz's `dot`, found on PATH.
#pragma once

#include <string>
#include <string_view>

namespace graphdef {

// Runs Graphviz and returns the SVG. Throws InputError if `dot` is missing, fails or takes more
// than `seconds` (0 means no limit). The messages of `dot` go to stderr.
std::string DotToSvg(std::string_view dot, unsigned seconds);

}  // namespace graphdef
