// Hovers on the things that an input can name: nodes, function arguments and weights.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/features/support/card.h"

namespace graphdef {

// `port` is the index of the output to highlight, or -1 for none.
Card DescribeNode(const Analysis& analysis, const Node& node, int64_t port = -1);

Card DescribeArgument(const Analysis& analysis, const Function& function, const ArgDef& argument);

// Returns nullopt unless Options::weights contains `name`.
std::optional<Card> DescribeWeight(const Analysis& analysis, std::string_view name);

}  // namespace graphdef
