// Describing what is under the cursor. Output is bounded, whatever the size of the node.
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
