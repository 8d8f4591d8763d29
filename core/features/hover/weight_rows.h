// The rows of a hover that show the values and the statistics of a weight.
#pragma once

#include <string_view>

#include "core/analysis/analysis.h"
#include "core/features/support/card.h"

namespace graphdef {

// Adds what the checkpoint holds for a variable, or the statistics of a large Const.
void AddWeightRows(const Analysis& analysis, const Node& node, Card& card);

// Adds what the checkpoint holds under `key`, if the graph has a checkpoint.
void AddStoredRows(const Analysis& analysis, std::string_view key, Card& card);

}  // namespace graphdef
