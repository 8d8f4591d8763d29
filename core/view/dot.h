// Writes a Picture in Graphviz's DOT language.
#pragma once

#include <string>
#include <string_view>

#include "core/view/picture.h"

namespace graphdef {

// The box at index 3 gets the DOT name and SVG id `box3`. A box's kind, severity and cycle mark
// become SVG classes, so that a style sheet can override the colours. Text from the graph file
// appears only in labels.
std::string ToDot(const Picture& picture, bool with_caption = true);

std::string_view BoxKindName(BoxKind kind);  // such as "name-scope"

}  // namespace graphdef
