// Hovers on what an input can name.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/features/support/card.h"

namespace graphdef {

// `port` is the output to point out, or -1.
Card DescribeNode(const Analysis& analysis, const Node& node, int64_t port = -1);

Card DescribeArgument(const Analysis& analysis, const Function& function, const ArgDef& argument);

// Absent unless Options::weights has the name.
std::optional<Card> DescribeWeight(const Analysis& analysis, std::string_view name);

}  // namespace graphdef
