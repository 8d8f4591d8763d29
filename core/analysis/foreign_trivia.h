// Finds the `//` comments and Unicode spaces that can be replaced without asking the user.
#pragma once

#include <vector>

#include "core/document/document.h"

namespace graphdef {

// Returns edits, in file order, that turn `//` into `#` (for kForeignComment) or Unicode spaces
// into plain ones (for kUnicodeSpace). Text that may belong to a string with a missing or extra
// quote, as in `s: gs://bucket/x"`, gets no edit.
std::vector<TextEdit> SafeTriviaEdits(const Document& document, Cause cause);

}  // namespace graphdef
