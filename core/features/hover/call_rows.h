// The rows of a hover that describe a node which calls functions.
#pragma once

#include <vector>

#include "core/features/support/card.h"
#include "core/graph/calls.h"

namespace graphdef {

// Returns the calls of `node`, without those that an attr such as `_gradient_op_type` only records.
std::vector<Call> ShownCalls(const Node& node);

// Adds the callees. If the callee only passes its arguments on, adds the function that does the
// work too.
void AddCalleeRows(const std::vector<Call>& calls, Card& card);

// Lists the names of the node's attrs that name no function. Their values are mostly long lists of
// dtypes and serialized messages.
Card::Row OtherAttrNames(const Node& node);

}  // namespace graphdef
