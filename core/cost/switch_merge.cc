// The part of Walker that follows the branches and loops that are made of Switch and Merge nodes.
#include <algorithm>

#include "core/cost/walker.h"

namespace graphdef::cost {
namespace {

constexpr int32_t kNoLoop = -1;

struct LoopFrame {
  int32_t outer = kNoLoop;
  const Node* condition = nullptr;
};

const Node* BackEdgeInto(const Node& node) {
  if (node.type->flow != FlowRole::kMerge) return nullptr;
  const auto edge = std::ranges::find_if(node.inputs(), IsBackEdge);
  return edge != node.inputs().end() ? edge->target() : nullptr;
}

// Returns the NextIteration of the loop variable that `exit` hands out, or null for any other node.
const Node* NextIterationOf(const Node& exit) {
  const Node* node = exit.type->flow == FlowRole::kExit ? &exit : nullptr;
  for (int hop = 0; hop < 2 && node != nullptr; ++hop) {  // to the Switch, and then the Merge
    node = node->input_count > 0 ? node->inputs()[0].target() : nullptr;
  }
  return node != nullptr ? BackEdgeInto(*node) : nullptr;
}

// Returns the innermost loop of each node by Node::position, as an index into `frames`.
std::vector<int32_t> LoopsOf(const Scope& scope, const NodeOrder& order,
                             std::vector<LoopFrame>& frames) {
  std::vector<int32_t> loops(scope.nodes.size(), kNoLoop);
  std::map<std::pair<int32_t, std::string_view>, int32_t> by_name;
  for (const Node* node : order.sorted) {
    int32_t loop = kNoLoop;
    for (const Reference& input : node->inputs()) {
      if (input.target() == nullptr) continue;
      const int32_t source = loops[input.target()->position];
      const bool leaves = source != kNoLoop && input.target()->type->flow == FlowRole::kExit;
      loop = std::max(loop, leaves ? frames[source].outer : source);
    }
    if (node->type->flow == FlowRole::kEnter) {
      const auto [entry, is_new] =
          by_name.try_emplace({loop, node->type->String("frame_name").value_or("")},
                              static_cast<int32_t>(frames.size()));
      if (is_new) frames.push_back({.outer = loop});
      loop = entry->second;
    }
    if (node->type->flow == FlowRole::kLoopCond && loop != kNoLoop) frames[loop].condition = node;
    loops[node->position] = loop;
  }
  return loops;
}

}  // namespace

// Returns a topological order in which a loop's result comes after the nodes that compute its next
// value, so that what the loop stores in a tensor array is known to the nodes after the loop.
std::span<const Node* const> Walker::OrderOf(const Scope& scope) {
  const std::span<const Node* const> sorted = orders_.Get(scope, interrupt_).sorted;
  const auto [entry, is_new] = loop_orders_.try_emplace(&scope);
  std::vector<const Node*>& order = entry->second;
  const auto heads_loop = [](const Node* node) { return BackEdgeInto(*node) != nullptr; };
  if (is_new && sorted.size() == scope.nodes.size() && std::ranges::any_of(sorted, heads_loop)) {
    NodeSet seen(sorted.size());
    std::vector<std::pair<const Node*, uint32_t>> stack;
    const auto push = [&](const Node* node) {
      if (node == nullptr || seen[node->position]) return;
      seen[node->position] = true;
      stack.emplace_back(node, 0);
    };
    for (const Node* root : sorted) {
      for (push(root); !stack.empty();) {
        const Node* node = stack.back().first;
        const uint32_t next = stack.back().second++;
        if (next < node->input_count) {
          if (!IsBackEdge(node->inputs()[next])) push(node->inputs()[next].target());
        } else if (next == node->input_count) {
          push(NextIterationOf(*node));
        } else {
          order.push_back(node);
          stack.pop_back();
        }
      }
    }
  }
  return order.empty() ? sorted : order;
}

Walker::Operands Walker::Switch(const Node& node, const Operands& inputs) const {
  Operands outputs(2, inputs[0]);
  const Node* predicate = node.input_count > 1 ? node.inputs()[1].target() : nullptr;
  if (predicate != nullptr && predicate->type->flow == FlowRole::kLoopCond) return outputs;
  if (const std::optional<int64_t> taken = ScalarOf(inputs[1])) {
    outputs[*taken != 0 ? 0 : 1].is_dead = true;
  } else if (inputs[0].open_switches < INT16_MAX) {
    for (Operand& output : outputs) ++output.open_switches;
  }
  return outputs;
}

std::optional<Walker::Operands> Walker::Merge(Frame& frame, const Node& node,
                                              const Operands& inputs) {
  const Site site{&node, frame.call};
  std::optional<Operand> merged;
  bool closes = false;
  for (const Operand& input : inputs) {
    if (input.is_dead) continue;
    closes = merged.has_value();
    merged = merged ? Either(site, *merged, input) : input;
  }
  if (!merged) return std::nullopt;
  if (closes && merged->open_switches > 0) --merged->open_switches;
  if (BackEdgeInto(node) != nullptr) {
    Operand later = *merged;
    later.value =
        frame.loop_values.try_emplace(&node, values_.WithoutElements(later.value)).first->second;
    later.is_constant = false;
    merged = Either(site, *merged, later);
  }
  return Operands{*merged, {.value = values_.Get(shapes::Dims::Scalar())}};
}

bool Walker::WidenLoops(Frame& frame, bool give_up) {
  bool widened = false;
  for (auto& [head, value] : frame.loop_values) {
    const Operand next = OperandOf(frame, BackEdgeInto(*head), 0);
    if (next.is_dead || values_.Relax(value, next.value) == value) continue;
    value = values_.Relax(value, next.value);
    widened = true;
  }
  if (widened && give_up) {
    for (auto& [head, value] : frame.loop_values) value = values_.unknown();
  }
  return widened;
}

// Runs just the nodes of the loop that its condition depends on, until the condition is false.
Walker::Iterations Walker::CountIterations(const Frame& frame, const Node& condition,
                                           const std::vector<int32_t>& loops) {
  std::map<const Node*, std::vector<DataInput>> slice;
  for (std::vector<const Node*> pending = {&condition}; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr || loops[node->position] != loops[condition.position] ||
        node->type->flow == FlowRole::kEnter || slice.contains(node)) {
      continue;
    }
    std::vector<DataInput>& sources = slice[node];
    const NodeType& type = TypeOf(*node, frame.instantiation);
    if (!shapes::ExpandSoundInputs(*node, type, frame.instantiation, sources)) return {};
    for (const DataInput& source : sources) pending.push_back(source.node);
  }
  std::vector<const Node*> sorted;
  std::ranges::copy_if(orders_.Get(frame.scope, interrupt_).sorted, std::back_inserter(sorted),
                       [&](const Node* node) { return slice.contains(node); });
  steps_left_ -= std::ssize(frame.scope.nodes) / 64;

  std::map<const Node*, const shapes::NodeResult*> results;
  std::map<const Node*, Operand> variables;  // by their Merge
  const auto operand_of = [&](const DataInput& source) {
    if (const auto found = variables.find(source.node); found != variables.end()) {
      return found->second;
    }
    Operand operand = OperandOf(frame, source.node, source.port);
    if (const auto found = results.find(source.node); found != results.end()) {
      operand.value = found->second->Output(source.port).best;
    }
    return operand;
  };
  const int64_t reserve = steps_left_ / 2;
  for (int done = 0; done <= kMaxIterations && steps_left_ >= reserve; ++done) {
    interrupt_.Poll();
    steps_left_ -= std::ssize(sorted);
    for (const Node* node : sorted) {
      const bool is_head = BackEdgeInto(*node) != nullptr;
      Operands inputs;
      for (const DataInput& source : slice[node]) {
        if (!is_head || IsBackEdge(*source.reference) == (done > 0)) {
          inputs.push_back(operand_of(source));
        }
      }
      if (is_head && !inputs.empty()) {
        variables[node] = inputs[0];
      } else if (!is_head) {
        results[node] = &Infer(TypeOf(*node, frame.instantiation), inputs);
      }
    }
    if (slice[&condition].empty()) return {};
    const Operand verdict = operand_of(slice[&condition][0]);
    if (!ScalarOf(verdict)) return {.reason = verdict.reason};
    if (ScalarOf(verdict) == 0) return {.count = done};
  }
  cost_.reached_limit = true;
  return {.is_too_many = true};
}

// Multiplies what was charged for one iteration by the number of iterations.
void Walker::RepeatLoops(const Frame& frame) {
  std::vector<LoopFrame> frames;
  const std::vector<int32_t> loops =
      LoopsOf(frame.scope, orders_.Get(frame.scope, interrupt_), frames);
  std::vector<std::vector<Frame::Charges>> inside(frames.size());
  for (const Frame::Charges& charges : frame.charges) {
    const int32_t loop = loops[charges.node->position];
    if (loop != kNoLoop) inside[loop].push_back(charges);
  }
  // An inner loop has a higher index than the loop around it.
  for (size_t loop = frames.size(); loop-- > 0;) {
    if (inside[loop].empty()) continue;
    const auto [outer, condition] = frames[loop];
    const Iterations iterations =
        condition != nullptr ? CountIterations(frame, *condition, loops) : Iterations();
    std::optional<int64_t> each = 0;
    for (const auto& [node, begin, end] : inside[loop]) {
      const std::optional<int64_t> sum = ledger_.Sum(begin, end);
      each = each && sum ? std::optional(SaturatedSum(*each, *sum)) : std::nullopt;
    }
    for (const Frame::Charges& charges : inside[loop]) {
      if (iterations.count) {
        ledger_.Scale(charges.begin, charges.end, *iterations.count);
      } else {
        const Node& named = condition != nullptr ? *condition : *charges.node;
        ledger_.MakeUnknown(charges.begin, charges.end, UnknownIterations(named, iterations, each));
      }
      if (outer != kNoLoop) inside[outer].push_back(charges);
    }
  }
}

}  // namespace graphdef::cost
