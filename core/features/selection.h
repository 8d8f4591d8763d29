// The ranges for the editor's "expand selection" command.
#pragma once

#include <vector>

#include "core/document/document.h"

namespace graphdef {

// Returns spans that grow from one segment of a name to the whole text. Each span touches `offset`
// and contains the previous span.
std::vector<Span> SelectionSpans(const Document& document, Offset offset);

}  // namespace graphdef
