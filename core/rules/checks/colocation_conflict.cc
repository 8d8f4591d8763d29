#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::colocation_conflict {
namespace {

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
        "do in TensorFlow.",
    .example = R"(node { name: "a" op: "NoOp" device: "/device:CPU:0" }
node {
  name: "b" op: "NoOp" device: "/device:GPU:0"
  attr { key: "_class" value { list { s: "loc:@a" } } }
}
)",
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::colocation_conflict
