// The passes of `optimize`. Each is defined in a file of its name, and returns the number of nodes
// that it changed. A pass may leave nodes behind that nothing needs.
#pragma once

#include <cstddef>
#include <functional>

#include "core/refactor/optimize/pass_context.h"

namespace graphdef::refactor::passes {

struct BranchPolicy {
  // Says which pinned nodes may go with their branch. Any other keeps its branch in place.
  std::function<bool(const MutableNode&)> may_remove;
  // A node outside a branch runs even if only a dead branch needs it. If such a node changes state,
  // this is called with it. If this is not set, the branches stay.
  std::function<void(const MutableNode&)> on_lost_effect;
};

// Resolves each Switch, If and Case whose condition is constant.
size_t RemoveDeadBranches(PassContext& context, const BranchPolicy& policy);
size_t RemoveIdentities(PassContext& context);
size_t RemoveCheckNumerics(PassContext& context);
size_t RemoveControlEdges(PassContext& context);
size_t FoldBatchNorms(PassContext& context);
size_t FoldConstants(PassContext& context);
size_t MergeDuplicates(PassContext& context);

}  // namespace graphdef::refactor::passes
