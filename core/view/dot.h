// A picture in Graphviz's DOT language.
#pragma once

#include <string>
#include <string_view>

#include "core/view/picture.h"

namespace graphdef {

// Box 3 has the name and the SVG id `box3`. Kinds and marks are also SVG classes, so that a style
// sheet can replace the colours. The file author's text appears in labels only.
std::string ToDot(const Picture& picture, bool with_caption = true);

std::string_view BoxKindName(BoxKind kind);  // "name-scope"

}  // namespace graphdef
