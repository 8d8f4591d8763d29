#include "core/query/matcher.h"

#include <algorithm>

#include "core/graph/edges.h"

namespace graphdef::query {
namespace {

constexpr int64_t kBaseSteps = 100'000;
constexpr int64_t kStepsPerItem = 200;  // added to the step budget for each node and edge

// Returns the node's data inputs, or nullopt if their number is unknown.
std::optional<std::vector<Subject>> DataInputs(const Node& node) {
  std::vector<DataInput> inputs;
  if (!ExpandDataInputs(node, inputs)) return std::nullopt;
  std::vector<Subject> subjects;
  subjects.reserve(inputs.size());
  for (const DataInput& input : inputs) {
    // The outputs of an unknown op cannot be resolved, but outside a function the input's text
    // gives the output index.
    const bool as_written = input.port < 0 && node.scope->function == nullptr;
    subjects.push_back({input.reference->symbol, input.reference->target(),
                        as_written ? std::max(input.reference->index, 0) : input.port});
  }
  return subjects;
}

std::vector<Subject> ControlInputs(const Node& node) {
  std::vector<Subject> subjects;
  for (const Reference& input : node.inputs()) {
    if (input.is_control()) subjects.push_back({input.symbol, input.target()});
  }
  return subjects;
}

bool Reads(const Reference& input, int64_t output) {
  if (input.user->scope->function == nullptr) return std::max(input.index, 0) == output;
  const Source source = Resolve(input);
  return source.found() && source.first <= output && output < source.first + source.count;
}

std::vector<Subject> Consumers(const Node& node, std::optional<int64_t> output) {
  std::vector<Subject> subjects;
  for (const Reference* use : UsesOf(*node.symbol)) {
    if (use->is_data() && use->target() == &node && (!output || Reads(*use, *output))) {
      subjects.push_back({use->user->symbol, use->user});
    }
  }
  return subjects;
}

std::optional<std::vector<Subject>> Neighbours(const Node& node, const NeighbourList& list) {
  if (list.kind == NeighbourList::kDataInputs) return DataInputs(node);
  if (list.kind == NeighbourList::kControlInputs) return ControlInputs(node);
  return Consumers(node, list.output);
}

// Checks the parts of `term` that depend only on `node` itself: its op names and conditions.
bool PassesAlone(const Term& term, const Node* node) {
  if (node == nullptr) return term.ops.empty() && term.conditions.empty() && term.lists.empty();
  if (!term.ops.empty() && std::ranges::find(term.ops, node->op()) == term.ops.end()) return false;
  return std::ranges::all_of(term.conditions,
                             [&](const Condition& condition) { return condition.HoldsFor(*node); });
}

}  // namespace

struct Matcher::ListState {
  const Rest& rest;
  bool tied = false;
  bool stop_backtracking = false;  // backtracking into an earlier `...` cannot produce a match
};

Matcher::Matcher(const Term& root, const Scope& scope, const Interrupt& interrupt)
    : root_(root), interrupt_(interrupt), steps_left_(kBaseSteps) {
  for (const Node* node : scope.nodes) steps_left_ += kStepsPerItem * (1 + node->input_count);
}

std::optional<Bindings> Matcher::Match(const Node& node) {
  if (!root_.negated && !PassesAlone(root_, &node)) return std::nullopt;
  std::optional<Bindings> bindings = FirstMatch(root_, {node.symbol, &node});
  return gave_up() ? std::nullopt : bindings;
}

bool Matcher::Spend(size_t steps) {
  interrupt_.Poll();
  if (root_.tied) steps_left_ -= static_cast<int64_t>(steps);
  return !gave_up();
}

std::optional<Bindings> Matcher::FirstMatch(const Term& term, const Subject& subject) {
  std::optional<Bindings> found;
  const auto earlier = static_cast<ptrdiff_t>(bindings_.size());
  MatchCaptured(term, subject, [&] {
    found.emplace(bindings_.begin() + earlier, bindings_.end());
    return true;
  });
  return found;
}

bool Matcher::MatchTerm(const Term& term, const Subject& subject, const Rest& rest) {
  if (!Spend(1)) return false;
  if (!term.negated && !PassesAlone(term, subject.node)) return false;
  const bool is_leaf = term.lists.empty() && term.alternatives.empty();
  if (term.tied || is_leaf || subject.node == nullptr) return MatchCaptured(term, subject, rest);

  const auto [entry, is_new] = remembered_.try_emplace({&term, subject.node});
  std::optional<Bindings>& found = entry->second;
  if (is_new) found = FirstMatch(term, subject);
  if (!found) return false;
  const size_t earlier = bindings_.size();
  bindings_.insert(bindings_.end(), found->begin(), found->end());
  const bool matched = rest();
  bindings_.resize(earlier);
  return matched;
}

// MatchCaptured and MatchParts assume that the subject satisfies PassesAlone, unless `term` is
// negated.
bool Matcher::MatchCaptured(const Term& term, const Subject& subject, const Rest& rest) {
  const size_t earlier = bindings_.size();
  if (term.capture >= 0) {
    const auto bound = std::ranges::find(bindings_, term.capture, &Binding::capture);
    if (bound == bindings_.end()) {
      bindings_.push_back({term.capture, subject});
    } else if (bound->subject.symbol != subject.symbol) {
      return false;
    }
  }
  bool matched = false;
  if (!term.negated) {
    matched = MatchParts(term, subject, rest);
  } else if (!PassesAlone(term, subject.node) || !MatchParts(term, subject, [] { return true; })) {
    matched = rest();
  }
  bindings_.resize(earlier);
  return matched;
}

bool Matcher::MatchParts(const Term& term, const Subject& subject, const Rest& rest) {
  if (term.alternatives.empty()) return MatchLists(term, 0, subject, rest);
  bool reached = false;
  const Rest after_choice = [&] {
    reached = true;
    return MatchLists(term, 0, subject, rest);
  };
  for (const auto& alternative : term.alternatives) {
    if (MatchTerm(*alternative, subject, after_choice)) return true;
    // Without a repeated capture, the rest of the pattern would fail for every other alternative.
    if (reached && !term.tied) return false;
  }
  return false;
}

bool Matcher::MatchLists(const Term& term, size_t first, const Subject& subject, const Rest& rest) {
  if (first == term.lists.size()) return rest();
  const NeighbourList& list = term.lists[first];
  const std::optional<std::vector<Subject>> neighbours = Neighbours(*subject.node, list);
  if (!neighbours || !Spend(neighbours->size())) return false;
  const Rest after_list = [&] { return MatchLists(term, first + 1, subject, rest); };
  ListState state{.rest = after_list, .tied = term.tied};
  return MatchItems(list.items, *neighbours, state);
}

bool Matcher::MatchItems(std::span<const ListItem> items, std::span<const Subject> subjects,
                         ListState& state) {
  if (items.empty()) {
    if (!subjects.empty()) return false;
    state.stop_backtracking = !state.tied;
    return state.rest();
  }
  const ListItem& item = items.front();
  if (item.term) {
    if (subjects.empty() || (item.port && *item.port != subjects.front().port)) return false;
    return MatchTerm(*item.term, subjects.front(),
                     [&] { return MatchItems(items.subspan(1), subjects.subspan(1), state); });
  }
  for (size_t taken = items.size() == 1 ? subjects.size() : 0; taken <= subjects.size(); ++taken) {
    if (MatchItems(items.subspan(1), subjects.subspan(taken), state)) return true;
    if (state.stop_backtracking || !Spend(1)) return false;
  }
  state.stop_backtracking = !state.tied;
  return false;
}

}  // namespace graphdef::query
