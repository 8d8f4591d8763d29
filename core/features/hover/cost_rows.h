// The rows of a hover that give a node's and its name scope's share of the model's cost.
#pragma once

#include "core/analysis/analysis.h"
#include "core/features/support/card.h"

namespace graphdef {

// Adds nothing if neither has a share, or if the model is too large to count while the user waits.
void AddCostRows(const Analysis& analysis, const Node& node, Card& card);

}  // namespace graphdef
