#include "core/rules/rule_kit.h"

namespace graphdef::rules::missing_op {
namespace {

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (!type.op_name.empty()) return;
  const NodeSyntax& syntax = context.Syntax(node);
  context.Report(node, syntax.op() ? syntax.op().value_span() : syntax.anchor(),
                 (node.name().empty() ? "this node" : Quoted(node.name())) + " has no op");
}

}  // namespace

extern const Rule kRule{
    .code = "missing-op",
    .summary = "A node has no op.",
    .remedy = {.help = "add `op: \"Name\"` to the node"},
    .explanation =
        "Every node needs an `op`: the name of a registered op or of a function in the "
        "library.",
    .example = R"(node { name: "a" }
)",
    .for_opencv = true,
    .check_attrs = CheckAttrs,
};

}  // namespace graphdef::rules::missing_op
