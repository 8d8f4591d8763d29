#include "core/rules/rule_kit.h"
#include "core/rules/traced_name.h"

namespace graphdef::rules::unknown_colocation {
namespace {

// This fix is never safe: the entry may be a typo, or name a node whose own text has one, and
// without it the node may be placed on another device.
Fix Drop(const Reference& entry, RuleContext& context) {
  const NodeSyntax& syntax = context.Syntax(*entry.user);
  const Field field = entry.user->colocation_count == 1 ? syntax.attr("_class") : syntax.Of(entry);
  return {"Drop the colocation", {RemoveField(context.document(), field)}};
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  const Scope& scope = *node.scope;
  for (const Reference& entry : node.colocations()) {
    const std::string_view name = entry.symbol->name();
    if (entry.malformed || entry.symbol->is_defined() ||
        context.options().placement.ignore_colocation ||
        IsExternal(scope, name, context.options())) {
      continue;
    }
    // tf.function tracing copies the enclosing colocations into the function body, where they name
    // nodes outside the function. That is not an error.
    if (scope.function != nullptr && IsTracedName(scope.function->name())) return;
    Finding& finding =
        context.Report(entry, fmt::format("{} is colocated with {}, but no node has that name",
                                          Quoted(node.name()), Quoted(name)));
    if (scope.function != nullptr) finding.As(Severity::kWarning);
    const std::string_view tensor_of = ParseInput(name, false).name;
    const std::string likely = !tensor_of.empty() && scope.FindNode(tensor_of) != nullptr
                                   ? std::string(tensor_of)
                                   : context.suggester().NodeName(scope, name, &node);
    Suggest(finding, context, scope, likely, std::string(kColocationPrefix) + likely);
    if (context.options().fixes) finding.WithFix(Drop(entry, context));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-colocation",
    .summary = "A `loc:@` entry names no node.",
    .explanation =
        "Such an entry is often left behind when a node is renamed or removed. A colocation must "
        "name a node, never a tensor such as `a:0`. In a function body, where TensorFlow does not "
        "check colocations, this is a warning. Traced functions (`__inference_f_12`, "
        "`while_body_7`) are not checked, because TensorFlow writes the names of outer nodes into "
        "them.",
    .example = R"(node {
  name: "a" op: "NoOp"
  attr { key: "_class" value { list { s: "loc:@gone" } } }
}
)",
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::unknown_colocation
