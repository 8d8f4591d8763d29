#include "core/refactor/idle_controls.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/graph/calls.h"
#include "core/names/name_sites.h"

namespace graphdef::refactor {
namespace {

class EffectFinder {
 public:
  explicit EffectFinder(const Graph& graph) : graph_(graph) {}

  // A failed check counts as an effect, and so does an unknown op.
  bool HasEffect(const NodeType& type, int depth = 0) {
    constexpr auto kChecks = std::to_array<std::string_view>({"CheckNumerics", "EnsureShape"});
    constexpr auto kCallers =
        std::to_array<std::string_view>({"Case", "If", "StatefulPartitionedCall", "While"});
    if (type.op == nullptr || std::ranges::count(kChecks, type.op_name) > 0) return true;
    if (type.callee != nullptr) return HasEffect(type.callee, depth);
    if (type.op->is_stateful && std::ranges::count(kCallers, type.op_name) == 0) return true;
    return std::ranges::any_of(type.attrs, [&](const Attr* attr) {
      return std::ranges::any_of(attr->value.funcs(), [&](const FuncValue& func) {
        return HasEffect(graph_.FindFunction(func.name), depth);
      });
    });
  }

 private:
  bool HasEffect(const Function* function, int depth) {
    constexpr int kDeepestCall = 64;
    if (function == nullptr || depth > kDeepestCall) return true;
    const auto [entry, is_new] = functions_.try_emplace(function, true);  // True if it recurses.
    if (is_new) {
      entry->second = std::ranges::any_of(function->scope.nodes, [&](const Node* node) {
        return HasEffect(*node->type, depth + 1);
      });
    }
    return entry->second;
  }

  const Graph& graph_;
  std::map<const Function*, bool> functions_;
};

void RemoveIdleControlsIn(MutableScope& scope, EffectFinder& effects) {
  std::vector<bool> matters(scope.id_limit());
  const auto drop_idle = [&](MutableNode& node) {
    std::vector<MutableNode*> controls = node.controls();
    std::erase_if(controls, [&](const MutableNode* control) { return !matters[control->id()]; });
    node.SetControls(controls);
  };
  std::vector<MutableNode*> roots;
  for (MutableNode* node : scope.SortedNodes()) {
    const bool has_effect = effects.HasEffect(node->type());
    if (has_effect && scope.origin().function != nullptr) roots.push_back(node);
    // A NoOp that the user runs is there for what it waits for.
    if (!node->is_pinned() || node->op() != "NoOp") drop_idle(*node);
    matters[node->id()] =
        has_effect || node->type().flow != FlowRole::kNone || !node->controls().empty() ||
        std::ranges::any_of(node->inputs(),
                            [&](Output input) { return matters[input.node->id()]; });
  }
  for (MutableNode* result : scope.control_results()) drop_idle(*result);
  scope.RemoveUnneeded(std::move(roots));
}

}  // namespace

void RemoveIdleControls(GraphEditor& editor) {
  EffectFinder effects(editor.graph());
  for (const Scope* scope : ScopesOf(editor.graph())) {
    if (MutableScope::WhyNotLoadable(*scope).empty()) {
      RemoveIdleControlsIn(editor.Edit(*scope), effects);
    }
  }
}

}  // namespace graphdef::refactor
