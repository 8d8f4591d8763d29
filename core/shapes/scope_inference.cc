#include "core/shapes/scope_inference.h"

#include <algorithm>

#include "core/shapes/function_fields.h"

namespace graphdef::shapes {
namespace {

bool HeadsLoop(const Node& node) {
  return node.type->flow == FlowRole::kMerge && std::ranges::any_of(node.inputs(), IsBackEdge);
}

}  // namespace

ScopeInference::ScopeInference(const Model& model, OrderCache& orders)
    : model_(model),
      orders_(orders),
      nodes_(values_, calls_),
      calls_(model, orders, values_, nodes_) {}

void ScopeInference::Invalidate(const ModelChanges& changes) {
  const auto touch = [&](const Scope& scope) -> ScopeState& {
    if (scope.function != nullptr) {
      calls_.Invalidate(*scope.function);
      functions_changed_ = true;
    }
    ScopeState& state = scopes_[&scope];
    state.current = false;
    state.faulty.clear();
    return state;
  };
  const Scope* last = nullptr;
  for (const Node* node : changes.nodes) {
    if (node->id < slots_.size()) slots_[node->id].current = false;
    if (node->scope != last) touch(*node->scope);
    last = node->scope;
  }
  for (const Scope* scope : changes.scopes) touch(*scope);
  for (const Container* container : changes.containers) {
    const Scope* scope = model_.ScopeOf(*container);
    if (scope != nullptr && scope->function != nullptr) touch(*scope).arguments_current = false;
  }
}

void ScopeInference::Run(const Interrupt& interrupt) {
  slots_.resize(std::max<size_t>(slots_.size(), model_.node_id_limit()));
  calls_.Prepare(interrupt);
  if (functions_changed_) {
    for (auto& [scope, state] : scopes_) {
      if (state.has_callers) state.current = state.callers_current = false;
    }
    functions_changed_ = false;
  }
  for (const Graph* graph : model_.graphs()) {
    RunScope(graph->scope, interrupt);
    for (const Function* function : graph->functions) RunScope(function->scope, interrupt);
  }
}

// Loops are inferred by fixed-point iteration. A loop's Merge starts with the shape that enters the
// loop, and is widened with the shape on its back edge until nothing changes. Each round depends
// only on the previous one, so the result does not depend on the order of edits.
void ScopeInference::RunScope(const Scope& scope, const Interrupt& interrupt) {
  ScopeState& state = scopes_[&scope];
  if (state.current) return;
  const NodeOrder& order = orders_.Get(scope, interrupt);
  MarkStale(scope, state, order);
  state.unsettled_loop = nullptr;
  for (int round = 1;; ++round) {
    const std::vector<const Node*> heads = Sweep(order, state, interrupt);
    if (!WidenLoops(heads, state, /*give_up=*/round >= kMaxLoopRounds)) break;
  }
  state.current = true;
}

void ScopeInference::MarkStale(const Scope& scope, ScopeState& state, const NodeOrder& order) {
  if (scope.function != nullptr && !state.arguments_current) {
    Values arguments = DeclaredArguments(*scope.function, values_);
    if (arguments != state.arguments) {
      for (const Node* node : scope.nodes) slots_[node->id] = {};
    }
    state.arguments = std::move(arguments);
    state.arguments_current = true;
  }
  if (!state.callers_current) {
    for (const Node* node : scope.nodes) {
      if (node->type->refers_to_functions()) slots_[node->id].current = false;
    }
    state.callers_current = true;
  }
  for (const auto& [id, value] : state.loop_values) slots_[id].current = false;
  state.loop_values.clear();
  if (order.sorted.size() < scope.nodes.size()) {
    std::vector<bool> sorted(scope.nodes.size());
    for (const Node* node : order.sorted) sorted[node->position] = true;
    for (const Node* node : scope.nodes) {
      if (!sorted[node->position]) slots_[node->id] = {};
    }
  }
}

std::vector<const Node*> ScopeInference::Sweep(const NodeOrder& order, ScopeState& state,
                                               const Interrupt& interrupt) {
  std::vector<const Node*> heads;
  state.faulty.clear();
  for (const Node* node : order.sorted) {
    if (!slots_[node->id].current) {
      interrupt.Poll();
      state.has_callers = state.has_callers || node->type->refers_to_functions();
      InferNode(*node, state);
    }
    if (slots_[node->id].faulty) state.faulty.push_back(node);
    if (HeadsLoop(*node)) heads.push_back(node);
  }
  return heads;
}

bool ScopeInference::WidenLoops(const std::vector<const Node*>& heads, ScopeState& state,
                                bool give_up) {
  bool widened = false;
  for (const Node* head : heads) {
    const Value* assumed = ResultOf(*head).Output(0).best;
    const Value* seen = assumed;
    for (const Reference& input : head->inputs()) {
      if (IsBackEdge(input)) seen = values_.Relax(seen, ResultOf(*input.target()).Output(0).best);
    }
    const auto earlier = state.loop_values.find(head->id);
    if (earlier != state.loop_values.end()) {
      seen = values_.Relax(seen, earlier->second);
      if (seen == earlier->second) continue;
    } else if (seen == assumed) {
      continue;
    }
    state.loop_values[head->id] = seen;
    slots_[head->id].current = false;
    widened = true;
    if (give_up && state.unsettled_loop == nullptr) state.unsettled_loop = head;
  }
  if (widened && give_up) {
    for (const Node* head : heads) {
      state.loop_values[head->id] = values_.unknown();
      slots_[head->id].current = false;
    }
  }
  return widened;
}

void ScopeInference::InferNode(const Node& node, const ScopeState& state) {
  const NodeResult* result = &nodes_.unknown();
  if (ExpandSoundInputs(node, *node.type, nullptr, sources_)) {
    inputs_.clear();
    const Value* assumed = nullptr;
    for (const DataInput& source : sources_) {
      if (!IsBackEdge(*source.reference)) {
        inputs_.push_back(ViewsOf(source, state));
        continue;
      }
      if (assumed == nullptr) assumed = AssumedLoopValue(node, state);
      inputs_.push_back({assumed, values_.unknown()});
    }
    const bool in_function = node.scope->function != nullptr;
    result = &nodes_.Infer(*node.scope->graph, *node.type, inputs_,
                           in_function ? Declarations::kHints : Declarations::kBinding);
  }
  ++nodes_inferred_;

  Slot& slot = slots_[node.id];
  if (slot.inferred && !result->HasSameOutputs(nodes_.Result(slot.result))) {
    for (const Reference* use = node.symbol->first_use; use != nullptr; use = use->next_use) {
      if (use->is_data() && !IsBackEdge(*use)) slots_[use->user->id].current = false;
    }
  }
  slot = {result->id, true, true, result->fault != nullptr};
}

// Returns the value to assume on the back edge of the Merge node `head`: the widened value from
// earlier rounds, or else the value that enters the loop. `sources_` must hold the inputs of
// `head`.
const Value* ScopeInference::AssumedLoopValue(const Node& head, const ScopeState& state) const {
  const auto seen = state.loop_values.find(head.id);
  if (seen != state.loop_values.end()) return seen->second;
  const auto entry = std::ranges::find_if_not(
      sources_, [](const DataInput& source) { return IsBackEdge(*source.reference); });
  return entry != sources_.end() ? ViewsOf(*entry, state).best : values_.unknown();
}

Views ScopeInference::ViewsOf(const DataInput& source, const ScopeState& state) const {
  if (source.node != nullptr) {
    return nodes_.Result(slots_[source.node->id].result).Output(source.port);
  }
  const bool declared = source.port >= 0 && source.port < std::ssize(state.arguments);
  const Value* value = declared ? state.arguments[source.port] : values_.unknown();
  return {value, value};
}

const NodeResult& ScopeInference::ResultOf(const Node& node) const {
  return node.id < slots_.size() ? nodes_.Result(slots_[node.id].result) : nodes_.unknown();
}

const Value* ScopeInference::Argument(const Scope& scope, int64_t position) const {
  const auto found = scopes_.find(&scope);
  if (found == scopes_.end()) return values_.unknown();
  return ViewsOf({.port = position}, found->second).best;
}

std::span<const Node* const> ScopeInference::FaultyNodes(const Scope& scope) const {
  const auto found = scopes_.find(&scope);
  if (found == scopes_.end() || !found->second.current) return {};
  return found->second.faulty;
}

const Node* ScopeInference::UnsettledLoop(const Scope& scope) const {
  const auto found = scopes_.find(&scope);
  return found != scopes_.end() && found->second.current ? found->second.unsettled_loop : nullptr;
}

}  // namespace graphdef::shapes
