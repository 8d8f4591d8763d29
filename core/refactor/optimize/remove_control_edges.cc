// Removes the control edges that order nothing, and the nodes that only pass a control edge on.
#include <algorithm>

#include "core/refactor/optimize/passes.h"

namespace graphdef::refactor::passes {
namespace {

bool DropNeedlessControls(MutableNode& node, const PassContext& context) {
  Nodes controls = node.controls();
  std::erase_if(controls, [&](const MutableNode* control) {
    // A data edge orders two nodes too. But a Merge waits for only one of its data inputs, and an
    // output of a call can be ready before the call has finished.
    const bool is_implied = !IsMerge(node) && !control->type().refers_to_functions() &&
                            std::ranges::count(node.inputs(), control, &Output::node) > 0;
    return is_implied || context.IsPure(*control);
  });
  if (controls.size() == node.controls().size()) return false;
  node.SetControls(controls);
  return true;
}

// If nothing reads the node's outputs, makes its users wait for its inputs instead.
bool SkipIfOnlyAwaited(MutableNode& node, PassContext& context) {
  if (context.IsKept(node) || node.type().flow != FlowRole::kNone || context.HasEffects(node) ||
      node.op() == "ControlTrigger" ||
      std::ranges::any_of(node.inputs(), [](Output input) { return IsSwitch(*input.node); })) {
    return false;
  }
  const Nodes users = node.users();
  if (users.empty() || std::ranges::any_of(users, [&](const MutableNode* user) {
        return user->role() != MutableNode::Role::kNode ||
               std::ranges::count(user->inputs(), &node, &Output::node) > 0;
      })) {
    return false;
  }
  Nodes controls = context.ControlsFor(node.inputs());
  std::ranges::copy(node.controls(), std::back_inserter(controls));
  if (controls.size() * users.size() > controls.size() + users.size()) return false;
  context.scope().ReplaceControlUses(node, controls);
  return true;
}

}  // namespace

size_t RemoveControlEdges(PassContext& context) {
  const Nodes sorted = context.Analyze();
  size_t count = 0;
  for (MutableNode* node : sorted) {
    count += context.MayChange(*node) && DropNeedlessControls(*node, context);
  }
  for (MutableNode* result : context.scope().control_results()) {
    count += DropNeedlessControls(*result, context);
  }
  // Users go first, so that a whole chain that is only awaited goes in one pass.
  for (auto node = sorted.rbegin(); node != sorted.rend(); ++node) {
    if (!context.MayChange(**node) || !SkipIfOnlyAwaited(**node, context)) continue;
    context.scope().Remove(**node);
    ++count;
  }
  return count;
}

}  // namespace graphdef::refactor::passes
