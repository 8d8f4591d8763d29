// The part of Walker that follows calls, and the branches and loops that are made of functions.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/cost/walker.h"
#include "core/graph/name_syntax.h"
#include "core/shapes/function_fields.h"
#include "core/text/quote.h"

namespace graphdef::cost {
namespace {

constexpr size_t kMaxCallDepth = 64;

std::vector<Call> CallsThatRun(const Node& node, const NodeType& type) {
  std::vector<Call> calls = CallsOf(node, type);
  std::erase_if(calls, [](const Call& call) { return call.attr.starts_with('_'); });
  return calls;
}

}  // namespace

std::optional<int64_t> Walker::ScalarOf(const Operand& operand) {
  const std::span<const int64_t> elements = operand.value->elements;
  if (!operand.value->shape.dims.empty() || elements.size() != 1) return std::nullopt;
  return elements[0] != shapes::kUnknownElement ? std::optional(elements[0]) : std::nullopt;
}

void Walker::GiveUp(Site site, std::string_view why) {
  const int32_t reason =
      ledger_.Reason(*site.node, fmt::format("{} {}", Quoted(site.node->name()), why));
  ledger_.MayReadMore(site, reason);
  ledger_.ChargeUnknown(site, reason);
}

// Whether the function, or one that it calls, may have multiply-adds.
bool Walker::Multiplies(const Function* function) {
  const auto [entry, is_new] = multiplies_.try_emplace(function, true);
  if (!is_new) return entry->second;
  std::vector<const Function*> pending = {function};
  std::set<const Function*> seen = {function};
  while (!pending.empty()) {
    const Function* next = pending.back();
    pending.pop_back();
    if (next == nullptr || steps_left_ < 0) return true;
    steps_left_ -= std::ssize(next->scope.nodes);
    for (const Node* node : next->scope.nodes) {
      if (FactsOf(*node->type).product != Product::kNone) return true;
      if (!node->type->refers_to_functions()) continue;
      for (const graphdef::Call& call : CallsThatRun(*node, *node->type)) {
        if (seen.insert(call.callee).second) pending.push_back(call.callee);
      }
    }
  }
  return entry->second = false;
}

// Returns nullopt if the node's outputs do not come from a function that could be followed.
std::optional<Walker::Operands> Walker::FollowCalls(Site site, const NodeType& type,
                                                    const Operands& inputs) {
  std::vector<graphdef::Call> calls = CallsThatRun(*site.node, type);
  const std::string_view op = type.op_name;
  if (calls.empty()) return std::nullopt;
  if (IsDirect(calls[0]) || op == "BatchFunction") return Enter(site, calls[0], inputs);
  // Attrs are sorted by name: `body` comes before `cond`, and `else_branch` before `then_branch`.
  if ((op == "While" || op == "StatelessWhile") && calls.size() == 2) {
    return Loop(site, calls[1], calls[0], inputs);
  }
  const bool is_if = (op == "If" || op == "StatelessIf") && calls.size() == 2;
  if ((is_if || op == "Case" || op == "StatelessCase") && !inputs.empty()) {
    ledger_.Read(inputs[0].weight, site);
    if (const std::optional<int64_t> selector = ScalarOf(inputs[0])) {
      const bool in_range = *selector >= 0 && *selector < std::ssize(calls);
      return Enter(site, in_range ? calls[*selector] : calls.back(), std::span(inputs).subspan(1));
    }
    return Branch(site, calls, inputs);
  }
  if (std::ranges::any_of(calls, [&](const auto& call) { return Multiplies(call.callee); })) {
    const std::string message = fmt::format("{} ({}) runs a function an unknown number of times",
                                            Quoted(site.node->name()), Printable(op));
    ledger_.ChargeUnknown(site, ledger_.Reason(*site.node, message));
  }
  return std::nullopt;
}

std::optional<Walker::Operands> Walker::Enter(Site site, const graphdef::Call& call,
                                              std::span<const Operand> arguments) {
  const auto give_up = [&](std::string_view why) {
    GiveUp(site, why);
    return std::nullopt;
  };
  const Function* function = call.callee;
  if (function == nullptr || function->signature_damaged) {
    return give_up(fmt::format("calls {}, which is missing", Quoted(call.callee_name)));
  }
  if (std::ranges::count(call_stack_, function) > 0) return give_up("is a recursive call");
  if (call_stack_.size() == kMaxCallDepth) {
    return give_up(fmt::format("is nested more than {} calls deep", kMaxCallDepth));
  }
  if (steps_left_ < 0) {
    cost_.reached_limit = true;
    return give_up("was not followed, because following every call would take too long");
  }
  const auto [entry, is_new] = bodies_.try_emplace(function);
  Body& body = entry->second;
  if (is_new) {
    body = {NodesThatRun(*function, interrupt_), shapes::ReturnedNames(*function),
            IsGeneric(*function)};
  }
  std::optional<Instantiation> bound;
  if (body.is_generic) bound.emplace(*function, call.bindings);
  const Ports& parameters = bound ? bound->arguments() : function->arguments;
  const Ports& results = bound ? bound->results() : function->results;
  if (!parameters.known || parameters.size() != std::ssize(arguments) || !results.known ||
      results.args.size() != body.returned.size() ||
      results.size() > std::max(kMaxExpandedInputs, std::ssize(results.args))) {
    return give_up(fmt::format("does not fit the signature of {}", Quoted(function->name())));
  }
  steps_left_ -= parameters.size() + results.size();

  Frame frame{.scope = function->scope,
              .needed = body.needed,
              .instantiation = bound ? &*bound : nullptr,
              .arguments = arguments,
              .call = ledger_.CallFrom(site)};
  call_stack_.push_back(function);
  Walk(frame);
  call_stack_.pop_back();
  Operands outputs;
  for (size_t i = 0; i < results.args.size(); ++i) {
    const InputSpelling name = ParseInput(body.returned[i], /*in_function=*/true);
    const Source source =
        name.is_control ? Source() : Resolve(function->scope, name, frame.instantiation);
    for (int64_t k = 0; k < results.args[i].count; ++k) {
      outputs.push_back(OperandOf(frame, source.node, source.found() ? source.first + k : -1));
    }
  }
  return outputs;
}

Walker::Operand Walker::Either(Site site, const Operand& a, const Operand& b) {
  Operand either{.value = values_.Relax(a.value, b.value),
                 .weight = a.weight,
                 .reason = a.reason != Ledger::kNone ? a.reason : b.reason,
                 .is_constant = a.is_constant && b.is_constant,
                 .open_switches = std::min(a.open_switches, b.open_switches),
                 .list = a.list == b.list ? a.list : nullptr};
  if (a.weight != b.weight) {
    ledger_.Read(a.weight, site);
    ledger_.Read(b.weight, site);
    either.weight = Ledger::kNone;
  }
  if (either.reason == Ledger::kNone && !either.value->shape.element_count()) {
    either.reason = ledger_.Reason(
        *site.node, fmt::format("a shape differs between the branches or iterations of {}",
                                Quoted(site.node->name())));
  }
  return either;
}

// The weights of all branches count, and the multiply-adds of the one that has the most.
std::optional<Walker::Operands> Walker::Branch(Site site,
                                               const std::vector<graphdef::Call>& branches,
                                               const Operands& inputs) {
  std::optional<Operands> merged;
  std::vector<size_t> bounds = {ledger_.position()};
  for (const graphdef::Call& branch : branches) {
    std::optional<Operands> outputs = Enter(site, branch, std::span(inputs).subspan(1));
    if (!outputs) return std::nullopt;
    bounds.push_back(ledger_.position());
    for (size_t i = 0; merged && i < std::min(merged->size(), outputs->size()); ++i) {
      (*outputs)[i] = Either(site, (*merged)[i], (*outputs)[i]);
    }
    merged = std::move(outputs);
  }
  std::vector<int64_t> sums(branches.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i] = ledger_.Sum(bounds[i], bounds[i + 1]).value_or(INT64_MAX);
  }
  const auto most = static_cast<size_t>(std::ranges::max_element(sums) - sums.begin());
  for (size_t i = 0; i < sums.size(); ++i) {
    if (i != most) ledger_.Scale(bounds[i], bounds[i + 1], 0);
    cost_.is_upper_bound = cost_.is_upper_bound || sums[i] != sums[most];
  }
  return merged;
}

int32_t Walker::UnknownIterations(const Node& loop, const Iterations& iterations,
                                  std::optional<int64_t> each) {
  std::string message =
      fmt::format("the loop {} runs {}", Quoted(loop.name()),
                  iterations.is_too_many ? "too often to follow" : "an unknown number of times");
  if (each) message += fmt::format(", with {} each time", Counted(*each, "multiply-add"));
  if (iterations.reason == Ledger::kNone) return ledger_.Reason(loop, message);
  const cost::Unknown& cause = cost_.unknowns[iterations.reason];
  return ledger_.Reason(loop, message + ", because " + cause.message, cause.shape_of);
}

// Runs the loop for as long as its condition is known. If it has not ended by then, its variables
// are widened until they cover all further iterations.
std::optional<Walker::Operands> Walker::Loop(Site site, const graphdef::Call& condition,
                                             const graphdef::Call& body, Operands state) {
  const bool counts = Multiplies(body.callee) || Multiplies(condition.callee);
  // Half of the steps are left for the rest of the model.
  const int64_t reserve = steps_left_ / 2;
  Iterations iterations;
  for (int done = 0; counts; ++done) {
    const std::optional<Operands> verdict = Enter(site, condition, state);
    if (!verdict || verdict->size() != 1) return std::nullopt;
    const std::optional<int64_t> goes_on = ScalarOf(verdict->front());
    if (goes_on == 0) return state;
    iterations = {.reason = verdict->front().reason, .is_too_many = goes_on.has_value()};
    if (!goes_on || done == kMaxIterations || steps_left_ < reserve) break;
    std::optional<Operands> next = Enter(site, body, state);
    if (!next || next->size() != state.size()) return std::nullopt;
    state = std::move(*next);
  }

  cost_.reached_limit = cost_.reached_limit || iterations.is_too_many;
  const size_t begin = ledger_.position();
  for (int round = 1, changed = 1; changed > 0; ++round) {
    ledger_.Truncate(begin);
    Enter(site, condition, state);
    const std::optional<Operands> next = Enter(site, body, state);
    if (!next || next->size() != state.size()) return std::nullopt;
    changed = 0;
    for (size_t i = 0; i < state.size(); ++i) {
      Operand wider = Either(site, state[i], (*next)[i]);
      if (wider.value != state[i].value) {
        ++changed;
        if (round >= shapes::kMaxLoopRounds) wider.value = values_.unknown();
      }
      state[i] = wider;
    }
  }
  const std::optional<int64_t> each = ledger_.Sum(begin, ledger_.position());
  ledger_.MakeUnknown(begin, ledger_.position(), UnknownIterations(*site.node, iterations, each));
  return state;
}

}  // namespace graphdef::cost
