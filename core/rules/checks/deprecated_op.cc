#include "core/rules/rule_kit.h"

namespace graphdef::rules::deprecated_op {
namespace {

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op == nullptr || !type.op->deprecated_since) return;
  const Graph& graph = *node.scope->graph;
  if (graph.producer < *type.op->deprecated_since) return;
  Finding& finding = context.Report(
      node, context.Syntax(node).op().value_span(),
      fmt::format("{} was removed in GraphDef version {}, and this graph's producer version is {}",
                  Printable(type.op_name), *type.op->deprecated_since, graph.producer));
  if (graph.versions_block == nullptr) return;
  const Tree tree = context.document().Parse(*graph.versions_block);
  finding.WithNote(tree.field().name_span(), "the producer is set here");
}

}  // namespace

extern const Rule kRule{
    .code = "deprecated-op",
    .summary = "An op was removed at or before the graph's producer version.",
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
