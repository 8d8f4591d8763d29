// Removes the checks for NaN and infinity.
#include "core/refactor/optimize/passes.h"

namespace graphdef::refactor::passes {

size_t RemoveCheckNumerics(PassContext& context) {
  size_t count = 0;
  for (MutableNode* node : context.Analyze()) {
    if ((node->op() != "CheckNumerics" && node->op() != "CheckNumericsV2") ||
        !context.MayChange(*node)) {
      continue;
    }
    context.BecomeIdentity(*node, node->inputs()[0]);
    context.RemoveIdentity(*node);
    ++count;
  }
  return count;
}

}  // namespace graphdef::refactor::passes
