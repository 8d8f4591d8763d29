#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::colocation_conflict {
namespace {

// In a larger group, the remedy that removes every device or colocation is the way out.
constexpr size_t kLargestGroupToFix = 64;

// Returns a fix that gives the device of `anchor` to each node of `group` that asks for one in
// conflict with it. Those include `moved`.
Fix MoveTo(const Node& anchor, const Node& moved, const std::vector<const Node*>& group,
           RuleContext& context) {
  const Device wanted = ParseDevice(anchor.type->device).value_or(Device());
  Fix fix;
  for (const Node* node : group) {
    const std::optional<Device> device = ParseDevice(node->type->device);
    if (node != &moved && (!device || MergeDevices(*device, wanted))) continue;
    fix.edits.push_back(
        {context.Syntax(*node).device().value_span(), StringLiteral(anchor.type->device)});
  }
  const std::string others =
      fix.edits.size() > 1 ? " and " + Counted(std::ssize(fix.edits) - 1, "other node") : "";
  fix.title =
      fmt::format("Move {}{} to {}", Quoted(moved.name()), others, Printable(anchor.type->device));
  return fix;
}

// None of these is safe: only the author knows which of the requests matters.
void AddFixes(const ColocationConflict& conflict, Finding& finding, RuleContext& context) {
  const std::vector<const Node*> group =
      ColocatedWith(*conflict.first, context.options().placement, kLargestGroupToFix + 1);
  if (group.size() > kLargestGroupToFix || std::ranges::count(group, conflict.second) == 0) return;
  const Fix move_first = MoveTo(*conflict.second, *conflict.first, group, context);
  finding.WithFix(move_first);
  finding.WithFix(MoveTo(*conflict.first, *conflict.second, group, context));
  // If several nodes are in conflict with the second, dropping one entry may leave the others.
  const Reference& tie = *conflict.tie;
  if (tie.kind != ReferenceKind::kColocation || move_first.edits.size() > 1) return;
  finding.WithFix({fmt::format("Drop the colocation of {} with {}", Quoted(tie.user->name()),
                               Quoted(tie.symbol->name())),
                   {RemoveColocation(context, tie)}});
}

void Report(const ColocationConflict& conflict, RuleContext& context) {
  const Node& first = *conflict.first;
  const Node& second = *conflict.second;
  std::string chain = Printable(first.name());
  const Node* tip = &first;
  for (const Reference* tie : conflict.chain) {
    tip = tie->user == tip ? tie->target() : tie->user;
    chain += fmt::format(" -[{}]- {}", tie->is_data() ? "input" : "_class", Printable(tip->name()));
  }
  const std::string requests = fmt::format("{} asks for {} and {} for {}", Quoted(first.name()),
                                           Printable(first.type->device), Quoted(second.name()),
                                           Printable(second.type->device));
  const std::string ties =
      conflict.chain.empty()
          ? "a long chain of inputs or _class entries forces them onto one device"
          : "they must share a device: " + chain;
  Finding& finding =
      conflict.overridden
          ? context
                .Report(first, context.Syntax(first).device().value_span(),
                        fmt::format("{}, but {}; TensorFlow puts both on the second device",
                                    requests, ties))
                .As(Severity::kInfo)
          : context.Report(*conflict.tie, fmt::format("{}, but {}", requests, ties));
  if (!conflict.tie->is_data()) {
    if (first.scope->function != nullptr) finding.As(Severity::kWarning);
    finding.message += "; pass --soft-placement if the graph runs with allow_soft_placement";
    finding.WithRemedy(remedies::kStripColocations);
  }
  if (context.options().fixes) AddFixes(conflict, finding, context);
  for (const Node* node : {&first, &second}) {
    if (node == &first && conflict.overridden) continue;
    finding.WithNote(context.Syntax(*node).device().value_span(),
                     Quoted(node->name()) + " asks for its device here");
  }
  for (const Reference* tie : conflict.chain) {
    if (tie == conflict.tie && !conflict.overridden) continue;
    finding.WithNote(context.SpanOf(*tie),
                     fmt::format("this colocates {} with {}", Quoted(tie->user->name()),
                                 Quoted(tie->symbol->name())));
  }
}

void CheckScope(const Scope& scope, RuleContext& context) {
  for (const ColocationConflict& conflict :
       ColocationConflicts(scope, context.options().placement, context.interrupt())) {
    Report(conflict, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "colocation-conflict",
    .summary = "Nodes that must share a device ask for different ones.",
    .remedy = remedies::kStripDevices,
    .explanation =
        "Nodes joined by a `_class` entry, or by an edge that carries a ref or a resource, must be "
        "placed on one device. A conflict through `_class`, or between two variables, is an error; "
        "a conflict through `_class` in a function body is a warning. If TensorFlow just moves a "
        "node to the device of its variable, the finding is an `info`. `--soft-placement`, "
        "`--ignore-colocation` and `--ignore-user-placement` change the result as the same options "
        "do in TensorFlow. An editor offers to move either side to the other's device, or to drop "
        "the `_class` entry.",
    .example = R"(node { name: "a" op: "NoOp" device: "/device:CPU:0" }
node {
  name: "b" op: "NoOp" device: "/device:GPU:0"
  attr { key: "_class" value { list { s: "loc:@a" } } }
}
)",
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::colocation_conflict
