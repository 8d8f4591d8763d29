#include "core/refactor/fix_ref_ops.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::fix_ref_ops {
namespace {

Refactoring Run(const Request& request) { return FixRefOps(request.analysis, request.graph); }

std::string ActionTitle(const Model& model, Offset cursor) {
  const Node* node = IntactNodeAt(model, cursor);
  const bool applies = node != nullptr && node->scope->function == nullptr && NeedsVariable(*node);
  return applies ? "Fix the ref ops of this frozen graph (results may change)" : "";
}

}  // namespace

extern const Declaration kRefactor{
    .name = "fix-ref-ops",
    .old_names = {"mend-ref-ops"},
    .summary = "Replace the ops of a frozen graph that still need a variable",
    .details = "Results may change: the new ops update no variable.",
    .run = Run,
    .action_kind = "refactor.rewrite",
    .action_title = ActionTitle,
};

}  // namespace graphdef::refactor::fix_ref_ops
