// Folding ranges: the runs of lines that an editor can collapse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/document/document.h"
#include "core/support/interrupt.h"

namespace graphdef {

// When folded, `first_line` stays visible. So does the closing bracket, which comes after
// `last_line`.
struct Fold {
  uint32_t first_line = 0;
  uint32_t last_line = 0;
  bool is_comment = false;

  bool operator==(const Fold&) const = default;
};

// Returns folds for messages, lists and runs of comment lines, sorted by first line. To stay within
// `limit`, the most deeply nested folds are dropped first, and nodes and functions last.
std::vector<Fold> Folds(const Document& document, size_t limit, const Interrupt& interrupt = {});

}  // namespace graphdef
