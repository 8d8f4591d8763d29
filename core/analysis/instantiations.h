// Checks the body of each generic function once for each way in which it is called.
#pragma once

#include "core/analysis/rule_runner.h"

namespace graphdef {

// Functions can instantiate one another exponentially, so checking stops after this many nodes.
inline constexpr size_t kMaxInstantiatedNodes = 200'000;

// Reports only what the body does not show by itself, naming the first call that exposes it.
void CheckInstantiations(const Graph& graph, const RuleRunner& runner, RuleContext& context);

}  // namespace graphdef
