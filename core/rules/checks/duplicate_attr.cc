#include "core/rules/rule_kit.h"
#include "core/syntax/map_keys.h"

namespace graphdef::rules::duplicate_attr {
namespace {

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  if (!node.has_duplicate_attrs) return;
  MapKeys keys;
  for (const Field entry : context.Syntax(node).field().children("attr")) {
    const std::optional<IgnoredEntry> ignored = keys.Add(entry);
    if (!ignored) continue;
    context.Report(node, ignored->problem.span, ignored->problem.message)
        .WithNote(*ignored->problem.related, "this entry replaces it")
        .WithFix(
            {"Remove the ignored entry", {RemoveField(context.document(), ignored->entry)}, true});
  }
}

}  // namespace

extern const Rule kRule{
    .code = "duplicate-attr",
    .severity = Severity::kWarning,
    .summary = "An attr is given twice.",
    .explanation = "The last entry silently replaces the others, so only the last is checked.",
    .example = R"(node {
  name: "a"
  op: "Placeholder"
  attr { key: "dtype" value { type: DT_INT32 } }
  attr { key: "dtype" value { type: DT_FLOAT } }
}
)",
    .for_opencv = true,
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::duplicate_attr
