// Hover: describes what is under the cursor. The output size is bounded, however large the node is.
#pragma once

#include <optional>

#include "core/analysis/analysis.h"
#include "core/features/support/card.h"

namespace graphdef {

struct Hover {
  Span span;
  Card card;
};

std::optional<Hover> HoverAt(const Analysis& analysis, Offset offset);

}  // namespace graphdef
