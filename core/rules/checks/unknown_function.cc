#include "core/rules/call_site.h"
#include "core/rules/gradients.h"
#include "core/rules/rule_kit.h"
#include "core/rules/traced_name.h"

namespace graphdef::rules::unknown_function {
namespace {

void Explain(Finding& finding, const Scope& scope, std::string_view name, bool can_fix,
             RuleContext& context) {
  finding.message = "the library has no function " + Quoted(name);
  if (context.model().ops().Find(name) != nullptr) {
    finding.message += "; an op has that name, but a function is required here";
  } else if (const std::string likely = context.suggester().FunctionName(scope, name);
             !likely.empty()) {
    finding.message += DidYouMean(likely);
    if (can_fix) finding.WithFix(ChangeTo(finding.span, likely));
  }
}

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  if (!type.has_func_attrs || type.op == nullptr) return;
  for (const Call& call : CallsOf(node, type)) {
    const AttrDef* attr = type.op->FindAttr(call.attr);
    if (call.callee != nullptr || attr == nullptr || attr->kind != AttrKind::kFunc) continue;
    if (IsLeftOutOfFile(call.callee_name, context.model())) continue;
    // An empty name is how a node omits an optional function attr.
    if (call.callee_name.empty() && attr->default_value) continue;
    if (type.op_name == "SymbolicGradient" &&
        context.model().ops().Find(call.callee_name) != nullptr)
      continue;
    const Field name = CalleeName(context.Syntax(node), call);
    Explain(context.Report(node, CallSpan(context, call), ""), *node.scope, call.callee_name,
            static_cast<bool>(name), context);
  }
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  // Python's importer ignores `gradient` entries if the library has no functions.
  if (graph.functions.empty()) return;
  for (const Gradient& entry : GradientsOf(graph)) {
    for (const Gradient::Name* name : {&entry.function, &entry.gradient}) {
      if (graph.FindFunction(name->text) == nullptr)
        Explain(context.Report(name->span, ""), graph.scope, name->text, !name->text.empty(),
                context);
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-function",
    .summary = "A `func` attr or a `gradient` entry names no function of the library.",
    .remedy = {.help = "copy the function into the graph's `library`, or correct the name"},
    .explanation =
        "The function must exist even for a branch that is never taken. SymbolicGradient may also "
        "name a "
        "registered op. Attrs that start with `_` are not checked, nor are the traced functions "
        "(`while_body_7`) that a lone FunctionDef calls.",
    .example = R"(node {
  name: "call" op: "PartitionedCall"
  attr { key: "Tin" value { list { } } }
  attr { key: "Tout" value { list { } } }
  attr { key: "f" value { func { name: "gone" } } }
}
)",
    .check_node = CheckNode,
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::unknown_function
