#include "core/rules/rule_kit.h"

namespace graphdef::rules::cycle {
namespace {

constexpr size_t kMaxNotes = 12;

std::string_view LoopHint(const Cycle& cycle) {
  const auto has = [&](FlowRole role) {
    return std::ranges::any_of(
        cycle, [&](const Reference* input) { return input->user->type->flow == role; });
  };
  if (std::ranges::any_of(cycle, [](const Reference* input) { return IsBackEdge(*input); })) {
    return "; a loop's Merge also needs a data input from outside the loop";
  }
  return has(FlowRole::kMerge) || has(FlowRole::kNextIteration)
             ? "; only a data edge from a NextIteration to a Merge may close a loop"
             : "";
}

void Report(Cycle cycle, RuleContext& context) {
  // Nodes usually come after their inputs, so the input that refers furthest down the file is most
  // likely the mistake. Report the cycle there.
  const auto reach = [](const Reference* input) {
    return int64_t{input->target()->position} - input->user->position;
  };
  std::rotate(cycle.begin(),
              std::max_element(cycle.begin(), cycle.end(),
                               [&](auto* a, auto* b) { return reach(a) < reach(b); }),
              cycle.end());
  std::reverse(cycle.begin() + 1, cycle.end());
  const std::string path =
      CyclePath(cycle.size(), [&](size_t i) { return std::string(cycle[i]->user->name()); });
  Finding& finding = context.Report(
      *cycle[0], fmt::format("this input closes a cycle: {}{}", path, LoopHint(cycle)));
  for (size_t i = 1; i < std::min(cycle.size(), kMaxNotes); ++i) {
    finding.WithNote(context.SpanOf(*cycle[i]),
                     fmt::format("{} depends on {}", Quoted(cycle[i]->user->name()),
                                 Quoted(cycle[i]->symbol->name())));
  }
}

void CheckScope(const Scope& scope, RuleContext& context) {
  for (const Cycle& cycle : context.OrderOf(scope).cycles) {
    context.interrupt().Poll();
    Report(cycle, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "cycle",
    .summary = "Nodes depend on one another in a cycle.",
    .remedy = {.help = "remove one of the inputs on the cycle; `graphdef-ls view --node` draws it"},
    .explanation =
        "Control inputs count too. The only legal cycle is a while loop, closed by a data edge "
        "from a NextIteration to a Merge that also has an input from outside the loop. The message "
        "lists the nodes in the direction of data flow. Of several cycles that share nodes, only a "
        "shortest one is reported.",
    .example = R"(node { name: "a" op: "NoOp" input: "^b" }
node { name: "b" op: "NoOp" input: "^a" }
)",
    .for_opencv = true,
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::cycle
