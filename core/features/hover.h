// Describing what is under the cursor. Output is bounded, whatever the size of the node.
#pragma once

#include <cstdint>
#include <optional>

#include "core/analysis/analysis.h"
#include "core/features/card.h"

namespace graphdef {

struct Hover {
  Span span;
  Card card;
};

std::optional<Hover> HoverAt(const Analysis& analysis, Offset offset);

// `port` is the output to point out, or -1.
Card DescribeNode(const Analysis& analysis, const Node& node, int64_t port = -1);

}  // namespace graphdef
