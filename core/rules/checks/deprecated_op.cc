#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"

namespace graphdef::rules::deprecated_op {
namespace {

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op == nullptr || !type.op->deprecated_since) return;
  const Graph& graph = *node.scope->graph;
  const std::optional<Refusal> refusal = FindRefusalOfOp(type, context, [&](const OpDef& op) {
    return op.deprecated_since && graph.producer >= *op.deprecated_since;
  });
  if (!refusal) return;
  Finding& finding = context.Report(
      node, context.Syntax(node).op().value_span(),
      fmt::format("{} was removed in GraphDef version {}, and this graph's producer version is {}",
                  Printable(type.op_name), *refusal->op->deprecated_since, graph.producer));
  refusal->Grade(finding);
  if (graph.versions_block == nullptr) return;
  const Tree tree = context.document().Parse(*graph.versions_block);
  finding.WithNote(tree.field().name_span(), "the producer is set here");
}

}  // namespace

extern const Rule kRule{
    .code = "deprecated-op",
    .summary = "An op was removed at or before the graph's producer version.",
    .remedy = {.help = "replace the op with its successor, or restore the `versions` that the "
                       "graph was written with"},
    .explanation =
        "A removed op is valid only in graphs whose `versions.producer` is lower than the version "
        "that removed it. A graph without `versions` has producer 0, so it may use every removed "
        "op.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "BatchMatrixInverse" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
versions { producer: 27 }
)",
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::deprecated_op
