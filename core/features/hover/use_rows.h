// The rows of a hover that say what uses a node or a function's argument.
#pragma once

#include "core/features/support/card.h"
#include "core/graph/scope.h"

namespace graphdef {

// Adds the nodes that consume `symbol`, and the signatures, collections and `ret` entries that name
// it.
void AddUseRows(const Scope& scope, const Symbol& symbol, Card& card);

}  // namespace graphdef
