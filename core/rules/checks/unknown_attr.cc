#include <optional>

#include "core/rewrite/node_comments.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::unknown_attr {
namespace {

// Handles an attr that the built-in op list has but the user's (older) op list lacks: adds to the
// message whether removing it is safe. Returns false for any other attr.
bool ExplainSkew(Finding& finding, const NodeType& type, const Attr& attr, Fix& removal,
                 const OpRegistry& ops) {
  const OpDef* newer = ops.has_builtin_ops() ? nullptr : OpRegistry::Builtin()->Find(type.op_name);
  const AttrDef* known = newer != nullptr ? newer->FindAttr(attr.name) : nullptr;
  if (known == nullptr) return false;
  removal.safe = known->default_value && *known->default_value == attr.value;
  finding.message += removal.safe
                         ? " in the given op list; it has its default value, so removing it is safe"
                         : " in the given op list; it does not have its default value, so removing "
                           "it may change results";
  return true;
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  // Function calls are skipped: a call may pass attrs that the signature does not declare, as
  // values for placeholders in the body.
  if (type.op == nullptr || type.callee != nullptr) return;
  const OpRegistry& ops = context.model().ops();
  std::optional<NodeComments> comments;
  for (const Attr* attr : type.attrs) {
    if (attr->name.starts_with('_') || type.op->FindAttr(attr->name) != nullptr) continue;
    const AttrDef* meant = LikelyAttr(type, attr->name);
    // A typo for a required attr is reported by the missing-attr rule instead.
    if (meant != nullptr && !meant->default_value) continue;
    const NodeSyntax& syntax = context.Syntax(node);
    Finding& finding = context.Report(
        node, syntax.AttrKeySpan(attr->name),
        fmt::format("{} has no attr {}", Printable(type.op_name), Quoted(attr->name)));
    Fix removal{"Remove attr " + Quoted(attr->name),
                {RemoveField(context.document(), syntax.attr(attr->name))}};
    if (!ExplainSkew(finding, type, *attr, removal, ops)) {
      const bool is_newer =
          ops.graph_def_version() != 0 && node.scope->graph->producer > ops.graph_def_version();
      if (is_newer && meant == nullptr)
        finding.As(Severity::kInfo).message += " in this version of TensorFlow";
      finding.message += ", so it is ignored" + DidYouMean(meant != nullptr ? meant->name : "");
      if (meant != nullptr) finding.WithFix(ChangeTo(finding.span, meant->name));
    }
    if (removal.safe) {
      if (!comments) comments.emplace(syntax);
      // Removing the last of two entries with one key would bring the earlier one into effect.
      removal.safe = !node.has_duplicate_attrs && !comments->AreOn(syntax.attr(attr->name));
    }
    finding.WithFix(std::move(removal));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-attr",
    .severity = Severity::kWarning,
    .summary = "The op has no attr of this name.",
    .explanation =
        "TensorFlow logs an unknown attr and ignores it, so a misspelt attr silently takes its "
        "default. Names that start with `_` are not checked. It is an `info` in a graph from "
        "a newer TensorFlow. With `--no-builtin-ops`, the message says whether the attr has "
        "its default value and so is safe to remove.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node {
  name: "b" op: "LeakyRelu" input: "a"
  attr { key: "alpah" value { f: 0.1 } }
}
)",
    .check_attrs = CheckAttrs,
};

}  // namespace graphdef::rules::unknown_attr
