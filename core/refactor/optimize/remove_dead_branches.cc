// Removes the branches that a constant condition never takes.
#include <algorithm>

#include "core/graph/deadness.h"
#include "core/refactor/inline.h"
#include "core/refactor/optimize/passes.h"

namespace graphdef::refactor::passes {
namespace {

std::optional<int64_t> ConditionValue(Output condition, const PassContext& context) {
  if (context.ShapeOf(condition).rank() != 0) return std::nullopt;
  const std::optional<evaluator::Constant> value = context.ValueOf(condition);
  if (!value || !value->is_exact) return std::nullopt;
  return evaluator::IsReal(value->dtype) ? value->Real(0) != 0 : value->Integer(0);
}

// Returns the function that an If or a Case is sure to call, or null.
const FuncValue* TakenFunction(const MutableNode& node, const PassContext& context) {
  const bool is_if = node.op() == "If" || node.op() == "StatelessIf";
  if (!is_if && node.op() != "Case" && node.op() != "StatelessCase") return nullptr;
  const std::optional<int64_t> condition =
      context.MayChange(node) ? ConditionValue(node.inputs()[0], context) : std::nullopt;
  if (!condition) return nullptr;
  if (is_if) return node.type().Func(*condition != 0 ? "then_branch" : "else_branch");
  const AttrValue* attr = node.type().Find("branches");
  if (attr == nullptr || attr->funcs().empty()) return nullptr;
  const std::span<const FuncValue> branches = attr->funcs();
  return *condition >= 0 && *condition < std::ssize(branches) ? &branches[*condition]
                                                              : &branches.back();
}

size_t InlineTakenBranches(PassContext& context) {
  size_t count = 0;
  for (MutableNode* node : context.Analyze()) {
    const FuncValue* taken = TakenFunction(*node, context);
    const Function* function =
        taken != nullptr ? context.editor().graph().FindFunction(taken->name) : nullptr;
    if (function == nullptr || function == context.scope().origin().function) continue;
    const Instantiation instantiation(*function, {taken->attrs.begin(), taken->attrs.end()});
    if (!MutableScope::WhyNotLoadable(function->scope, &instantiation).empty()) continue;
    const FuncValue branch = *taken;
    const std::vector<Output> arguments(node->inputs().begin() + 1, node->inputs().end());
    for (MutableNode* control : context.ControlsFor({node->inputs()[0]}))
      node->AddControl(*control);
    InlineBranch(*node, branch, arguments);
    ++count;
  }
  return count;
}

bool IsNextIteration(Output input) { return input.node->type().flow == FlowRole::kNextIteration; }

// Whether the node is stateful only because it names or reads state, or draws random numbers.
bool OnlyReadsState(const MutableNode& node) {
  constexpr std::string_view kFamilies[] = {"CheckNumerics",   "HashTable",      "LookupTableFind",
                                            "Random",          "ReadVariableOp", "ResourceGather",
                                            "TruncatedNormal", "VarHandleOp",    "Variable"};
  return node.type().flow != FlowRole::kNone ||
         std::ranges::any_of(kFamilies, [&](auto family) { return node.op().starts_with(family); });
}

class SwitchResolver {
 public:
  SwitchResolver(PassContext& context, const BranchPolicy& policy)
      : context_(context), policy_(policy), sorted_(context.Analyze()) {
    for (const MutableNode* node : sorted_) {
      if (!IsSwitch(*node) || !context.MayChange(*node) || IsFixed(*node) || !node->has_users())
        continue;
      const Output condition = node->inputs()[1];
      if (condition.node->type().flow == FlowRole::kLoopCond) continue;
      if (const auto value = ConditionValue(condition, context)) taken_[node] = *value != 0;
    }
  }

  size_t Run() {
    while (!taken_.empty()) {
      FindDeadNodes();
      if (!SpareWhatMustStay()) return AcceptLostEffects() ? Rewrite() : 0;
    }
    return 0;
  }

 private:
  bool IsFixed(const MutableNode& node) const {
    return node.role() != MutableNode::Role::kNode ||
           (node.is_pinned() && !(policy_.may_remove && policy_.may_remove(node)));
  }
  bool IsDead(const MutableNode& node) const { return dead_.IsDead(node.id()); }
  bool IsDead(Output tensor) const { return dead_.IsDead(tensor.node->id(), tensor.port); }

  void FindDeadNodes() {
    dead_ = Deadness(context_.scope().id_limit());
    std::vector<Deadness::Edge> edges;
    for (const MutableNode* node : sorted_) {
      edges.clear();
      for (const Output input : node->inputs()) {
        if (!IsMerge(*node) || !IsNextIteration(input))
          edges.push_back({input.node->id(), input.port});
      }
      for (const MutableNode* control : node->controls()) edges.push_back({control->id()});
      dead_.Visit(node->id(), node->type(), edges);
      if (const auto side = taken_.find(node); side != taken_.end()) {
        dead_.KillOutput(node->id(), 1 - side->second);
      }
    }
  }

  std::vector<Output> LiveInputs(const MutableNode& merge) const {
    std::vector<Output> live = merge.inputs();
    std::erase_if(live, [&](Output input) { return IsDead(input); });
    return live;
  }

  // Whether the node cannot do without its dead inputs.
  bool NeedsDeadInputs(MutableNode& node) const {
    if (IsDead(node)) return IsFixed(node);
    if (!IsMerge(node)) return false;
    const std::vector<Output> live = LiveInputs(node);
    // Removing an input would change `value_index`, or turn a loop into something else.
    return live.size() < node.inputs().size() &&
           (!context_.MayChange(node) || (live.size() > 1 && IsRead({&node, 1})) ||
            std::ranges::any_of(node.inputs(), IsNextIteration));
  }

  // Gives up each Switch that would kill what must stay. Returns whether there was one.
  bool SpareWhatMustStay() {
    Nodes pending;
    std::ranges::copy_if(sorted_, std::back_inserter(pending),
                         [&](MutableNode* node) { return NeedsDeadInputs(*node); });
    std::ranges::copy(context_.scope().results(), std::back_inserter(pending));
    std::ranges::copy(context_.scope().control_results(), std::back_inserter(pending));
    std::unordered_set<const MutableNode*> seen;
    const size_t count = taken_.size();
    while (!pending.empty()) {
      const MutableNode* node = pending.back();
      pending.pop_back();
      const auto follow = [&](MutableNode* producer) {
        taken_.erase(producer);
        if (IsDead(*producer) && seen.insert(producer).second) pending.push_back(producer);
      };
      for (const Output input : node->inputs()) {
        if (IsDead(input)) follow(input.node);
      }
      for (MutableNode* control : node->controls()) {
        if (IsDead(*control)) follow(control);
      }
    }
    return taken_.size() < count;
  }

  // Returns, by id, the nodes that the kept nodes depend on.
  std::vector<bool> NeededNodes(bool through_dead_nodes) const {
    std::vector<bool> is_needed(context_.scope().id_limit());
    for (auto next = sorted_.rbegin(); next != sorted_.rend(); ++next) {
      const MutableNode& node = **next;
      const bool is_root = context_.IsKept(node) || node.type().flow == FlowRole::kNextIteration;
      if (!(is_root || is_needed[node.id()]) || (IsDead(node) && !through_dead_nodes)) continue;
      is_needed[node.id()] = true;
      for (const Output input : node.inputs()) {
        if (through_dead_nodes || !IsDead(input)) is_needed[input.node->id()] = true;
      }
      for (const MutableNode* control : node.controls()) is_needed[control->id()] = true;
    }
    return is_needed;
  }

  bool AcceptLostEffects() const {
    if (context_.scope().origin().function != nullptr) return true;  // it runs them all anyway
    const std::vector<bool> before = NeededNodes(/*through_dead_nodes=*/true);
    const std::vector<bool> after = NeededNodes(/*through_dead_nodes=*/false);
    for (const MutableNode* node : sorted_) {
      if (!before[node->id()] || after[node->id()] || IsDead(*node) ||
          !context_.TypeHasEffects(node->type()) || OnlyReadsState(*node)) {
        continue;
      }
      if (!policy_.on_lost_effect) return false;
      policy_.on_lost_effect(*node);
    }
    return true;
  }

  void ResolveMerge(MutableNode& merge) {
    const std::vector<Output> live = LiveInputs(merge);
    if (live.size() == merge.inputs().size()) return;
    if (IsRead({&merge, 1})) {
      evaluator::Constant index = evaluator::Constant::Zeros(DataType::kInt32, {});
      index.SetInteger(0, std::ranges::find(merge.inputs(), live[0]) - merge.inputs().begin());
      MutableNode& constant =
          context_.scope().Add({.name = merge.name() + "/value_index",
                                .op = "Const",
                                .controls = {&merge},
                                .attrs = context_.ConstantAttrs(std::move(index))});
      context_.scope().ReplaceUses({&merge, 1}, {&constant, 0});
    }
    merge.SetInputs(live);
    merge.SetAttr("N", "i: " + std::to_string(live.size()));
    // Unlike a Merge, an Identity is dead whenever a control input is.
    const auto is_pure = [&](const MutableNode* control) { return context_.IsPure(*control); };
    if (live.size() == 1 && std::ranges::all_of(merge.controls(), is_pure)) {
      context_.BecomeIdentity(merge, live[0]);
      identities_.push_back(&merge);
    }
  }

  size_t Rewrite() {
    MutableScope& scope = context_.scope();
    for (MutableNode* node : sorted_) {
      if (IsMerge(*node) && !IsDead(*node)) ResolveMerge(*node);
    }
    size_t count = 0;
    for (auto node = sorted_.rbegin(); node != sorted_.rend(); ++node) {
      if (!IsDead(**node)) continue;
      count += taken_.erase(*node);
      scope.Remove(**node);
    }
    for (MutableNode* node : sorted_) {
      const auto side = taken_.find(node);
      if (side == taken_.end()) continue;
      if (side->second == 1) scope.ReplaceUses({node, 1}, {node, 0});
      context_.BecomeIdentity(*node, node->inputs()[0]);
      identities_.push_back(node);
      ++count;
    }
    context_.Analyze();
    for (MutableNode* node : identities_) {
      if (node->op() == "Identity") context_.RemoveIdentity(*node);
    }
    return count;
  }

  PassContext& context_;
  const BranchPolicy& policy_;
  const Nodes sorted_;
  std::unordered_map<const MutableNode*, int64_t> taken_;  // the live output of each Switch
  Deadness dead_{0};
  Nodes identities_;
};

}  // namespace

size_t RemoveDeadBranches(PassContext& context, const BranchPolicy& policy) {
  const size_t count = InlineTakenBranches(context);
  return count + SwitchResolver(context, policy).Run();
}

}  // namespace graphdef::refactor::passes
