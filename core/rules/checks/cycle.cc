#include <optional>
#include <vector>

#include "core/names/tensor_spelling.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::cycle {
namespace {

constexpr size_t kMaxNotes = 12;
constexpr size_t kMaxControlInputFixes = 4;
// The search for an unused node looks this far up the file, so that many cycles stay cheap.
constexpr uint32_t kNodesSearchedAbove = 64;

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

// When an input is changed by mistake, the node that it named is often left without a consumer.
// Returns a fix that reads the nearest such node of the right dtype. `is_sorted` says, by position,
// which nodes depend on no cycle.
std::optional<Fix> ReadUnusedNode(const Reference& input, DataType type,
                                  const std::vector<bool>& is_sorted, RuleContext& context) {
  const Scope& scope = *input.user->scope;
  const uint32_t position = input.user->position;
  for (uint32_t step = 1; step <= std::min(position, kNodesSearchedAbove); ++step) {
    const Node& node = *scope.nodes[position - step];
    if (!is_sorted[node.position] || node.symbol->first_use != nullptr ||
        node.symbol->node != &node || node.symbol->argument >= 0 || !IsValidNodeName(node.name()) ||
        !Feeds(node.type->outputs.TypeAt(0), type) || node.type->outputs.size() != 1) {
      continue;
    }
    const std::string tensor = scope.function != nullptr
                                   ? SpellInBody(node.name(), node.type->outputs, 0)
                                   : SpellInGraph(node.name(), 0);
    return Fix{fmt::format("Change to {}, which no node reads", Quoted(tensor)),
               {{context.SpanOf(input), StringLiteral(tensor)}}};
  }
  return std::nullopt;
}

Fix FeedFromPlaceholder(const Reference& input, DataType type, RuleContext& context) {
  const Node& user = *input.user;
  const std::string stem = std::string(user.name()) + "/input";
  std::string name = stem;
  for (int serial = 1;
       user.scope->FindSymbol(name) != nullptr && user.scope->FindSymbol(name)->is_defined();
       ++serial) {
    name = fmt::format("{}_{}", stem, serial);
  }
  const std::string fields =
      NodeFields(name, "Placeholder", AttrEntryText("dtype", "type: " + DataTypeName(type)));
  return {fmt::format("Cut the cycle with a new Placeholder {}", Quoted(name)),
          {InsertNodeBefore(context.document(), context.Syntax(user), fields),
           {context.SpanOf(input), StringLiteral(name)}}};
}

// None of these is safe, since each changes what the graph computes or the order that it runs in.
void AddFixes(const Cycle& cycle, const std::vector<bool>& is_sorted, Finding& finding,
              RuleContext& context) {
  for (const Reference* input : cycle) {
    if (!input->is_control() || finding.fixes.size() == kMaxControlInputFixes) continue;
    finding.WithFix({fmt::format("Remove the control input {} from {}",
                                 Quoted(ToString(SpellingOf(*input))), Quoted(input->user->name())),
                     {RemoveField(context.document(), context.Syntax(*input->user).Of(*input))}});
  }
  const Reference& input = *cycle.front();
  if (!input.is_data() || context.is_opencv()) return;
  const Source source = Resolve(input);
  const DataType type = source.TypeAt();
  if (source.count != 1 || type == DataType::kUnknown) return;
  if (std::optional<Fix> fix = ReadUnusedNode(input, type, is_sorted, context)) {
    finding.WithFix(std::move(*fix));
  }
  // A function has no Placeholders, and a Placeholder gives no ref.
  if (input.user->scope->function == nullptr && type == WithoutRef(type)) {
    finding.WithFix(FeedFromPlaceholder(input, type, context));
  }
}

void Report(Cycle cycle, const std::vector<bool>& is_sorted, RuleContext& context) {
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
  if (context.options().fixes) AddFixes(cycle, is_sorted, finding, context);
  for (size_t i = 1; i < std::min(cycle.size(), kMaxNotes); ++i) {
    finding.WithNote(context.SpanOf(*cycle[i]),
                     fmt::format("{} depends on {}", Quoted(cycle[i]->user->name()),
                                 Quoted(cycle[i]->symbol->name())));
  }
}

void CheckScope(const Scope& scope, RuleContext& context) {
  const NodeOrder& order = context.OrderOf(scope);
  if (order.cycles.empty()) return;
  std::vector<bool> is_sorted(scope.nodes.size());
  for (const Node* node : order.sorted) is_sorted[node->position] = true;
  for (const Cycle& cycle : order.cycles) {
    context.interrupt().Poll();
    Report(cycle, is_sorted, context);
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
        "shortest one is reported. An editor offers to remove a control input on the cycle, or to "
        "take the marked input from an unused node above or from a new Placeholder.",
    .example = R"(node { name: "a" op: "NoOp" input: "^b" }
node { name: "b" op: "NoOp" input: "^a" }
)",
    .for_opencv = true,
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::cycle
