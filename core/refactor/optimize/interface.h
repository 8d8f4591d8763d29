// The nodes of a graph's top level that its callers feed and fetch, which every pass must keep.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/optimize/pass_context.h"

namespace graphdef::refactor::passes {

// Protects the nodes that a meta graph says are fed, or names a later output of.
void ProtectEndpoints(PassContext& context);

// Marks the nodes in `context`, whose scope is the top level. `inputs` and `outputs` add to those
// of the signatures. Without any outputs, the nodes that nothing consumes take their place. Throws
// InputError if a name is unknown.
void KeepInterface(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                   PassContext& context);

}  // namespace graphdef::refactor::passes
