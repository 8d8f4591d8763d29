// The runs of lines that an editor can fold away.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/document/document.h"
#include "core/support/interrupt.h"

namespace graphdef {

// The first line stays in view, and so does a closing bracket, which is past the last.
struct Fold {
  uint32_t first_line = 0;
  uint32_t last_line = 0;
  bool is_comment = false;

  bool operator==(const Fold&) const = default;
};

// Messages, lists and runs of comment lines, by first line. To stay within `limit`, it gives up
// the most deeply nested first, and nodes and functions last.
std::vector<Fold> Folds(const Document& document, size_t limit, const Interrupt& interrupt = {});

}  // namespace graphdef
