// Checks the body of each generic function once for each set of attr values that it is called with.
#pragma once

#include "core/analysis/rule_runner.h"

namespace graphdef {

// Reports the problems that appear only with a caller's attr values, naming the first call that
// causes each. The number of instantiations can grow exponentially, so the work is limited; a
// finding marks the call at which checking stopped.
void CheckInstantiations(const Graph& graph, const RuleRunner& runner, RuleContext& context);

}  // namespace graphdef
