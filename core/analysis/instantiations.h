// Checks the body of each generic function once for each way in which it is called.
#pragma once

#include "core/analysis/rule_runner.h"

namespace graphdef {

// Reports only what the body does not show by itself, naming the first call that exposes it.
// Functions can instantiate one another exponentially, so the work has a budget; a finding marks
// the call where it ran out.
void CheckInstantiations(const Graph& graph, const RuleRunner& runner, RuleContext& context);

}  // namespace graphdef
