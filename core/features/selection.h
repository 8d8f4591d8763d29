// What "expand selection" steps through.
#pragma once

#include <vector>

#include "core/document/document.h"

namespace graphdef {

// From a part of a name to the whole text. Each span touches `offset` and holds the one before.
std::vector<Span> SelectionSpans(const Document& document, Offset offset);

}  // namespace graphdef
