#include "core/rules/rule_kit.h"

namespace graphdef::rules::malformed_colocation {
namespace {

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  // A valid `_class` is stored as the node's colocations, so one found among the attrs has the
  // wrong type.
  const AttrValue* value = type.FindWritten("_class");
  if (value == nullptr || value->kind == AttrKind::kPlaceholder || value->kind == AttrKind::kNone ||
      context.options().placement.ignore_colocation) {
    return;
  }
  Finding& finding =
      context.Report(node, context.Syntax(node).AttrValueSpan("_class"),
                     "_class must be a list of strings, as in list { s: \"loc:@node\" }");
  finding.As(Severity::kError);
  if (value->kind == AttrKind::kString && !value->is_list) {
    finding.WithFix({"Put it in a list",
                     {SetAttr(context, node, "_class",
                              "list { s: " + StringLiteral(value->strings()[0]) + " }")}});
  }
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  for (const Reference& entry : node.colocations()) {
    if (!entry.malformed || context.options().placement.ignore_colocation) continue;
    std::string_view name = entry.symbol->name();
    Finding& finding = context.Report(
        entry, fmt::format("{} is ignored: a colocation must start with loc:@", Quoted(name)));
    if (name.starts_with("loc:")) name.remove_prefix(4);
    if (name.starts_with('@')) name.remove_prefix(1);
    if (node.scope->FindNode(name) != nullptr)
      finding.WithFix(ChangeTo(finding.span, fmt::format("{}{}", kColocationPrefix, name)));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "malformed-colocation",
    .severity = Severity::kWarning,
    .summary = "`_class` is not a list of `loc:@node` strings.",
    .remedy = {.help = "write `list { s: \"loc:@node\" }`, or remove every `_class` with "
                       "`graphdef-ls edit strip --colocations`",
               .action = "Remove every colocation",
               .refactor = "strip",
               .choice = "colocations"},
    .explanation =
        "An entry without `loc:@` is ignored, which is a warning. A `_class` that is not a "
        "list of strings is an error: Python's importer refuses it.",
    .example = R"(node { name: "a" op: "NoOp" }
node {
  name: "b" op: "NoOp"
  attr { key: "_class" value { list { s: "a" } } }
}
)",
    .check_attrs = CheckAttrs,
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::malformed_colocation
