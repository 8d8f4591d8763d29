// The formatter. It changes white space only, so the parsed message stays the same.
#pragma once

#include <vector>

#include "core/document/document.h"
#include "core/syntax/problem.h"
#include "core/text/span.h"

namespace graphdef {

struct Formatting {
  std::vector<TextEdit> edits;   // sorted, at most one per block
  std::vector<Problem> skipped;  // the first error of each block that was not formatted
};

// Formats every block that overlaps `span`.
Formatting Format(const Document& document, Span span);
inline Formatting Format(const Document& document) {
  return Format(document, {0, document.size()});
}

}  // namespace graphdef
