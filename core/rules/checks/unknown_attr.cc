#include <optional>

#include "core/rewrite/node_comments.h"
#include "core/rewrite/older_forms.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"

namespace graphdef::rules::unknown_attr {
namespace {

// Handles an attr that the built-in op list has but the user's (older) op list lacks: adds to the
// message whether removing it is safe. Returns false for any other attr.
bool ExplainSkew(Finding& finding, const NodeType& type, const Attr& attr, bool& is_default,
                 const OpRegistry& ops) {
  const OpDef* newer = ops.has_builtin_ops() ? nullptr : OpRegistry::Builtin()->Find(type.op_name);
  const AttrDef* known = newer != nullptr ? newer->FindAttr(attr.name) : nullptr;
  if (known == nullptr) return false;
  is_default = known->default_value == attr.value;
  finding.message += is_default
                         ? " in the given op list; it has its default value, so removing it is safe"
                         : " in the given op list; it does not have its default value, so removing "
                           "it may change results";
  return true;
}

Fix Removal(const Node& node, const Attr& attr, bool is_default, RuleContext& context) {
  const NodeSyntax& syntax = context.Syntax(node);
  // Removing the last of two entries with one key would bring the earlier one into effect.
  return {.title = "Remove attr " + Quoted(attr.name),
          .edits = {RemoveField(context.document(), syntax.attr(attr.name))},
          .safe = is_default && context.instantiation == nullptr && !node.has_duplicate_attrs &&
                  !NodeComments(syntax).AreOn(syntax.attr(attr.name))};
}

Finding& Report(const Node& node, const NodeType& type, const Attr& attr, RuleContext& context) {
  return context.Report(
      node, context.Syntax(node).AttrKeySpan(attr.name),
      fmt::format("{} has no attr {}", Printable(type.op_name), Quoted(attr.name)));
}

// Reports an attr that the loader ignores, without naming a target.
void ReportIgnored(const Node& node, const NodeType& type, const Attr& attr, const AttrDef* meant,
                   RuleContext& context) {
  const OpRegistry& ops = context.model().ops();
  Finding& finding = Report(node, type, attr, context);
  bool is_default = false;
  if (!ExplainSkew(finding, type, attr, is_default, ops)) {
    const bool is_newer =
        ops.graph_def_version() != 0 && node.scope->graph->producer > ops.graph_def_version();
    if (is_newer && meant == nullptr)
      finding.As(Severity::kInfo).message += " in this version of TensorFlow";
    finding.message += ", so it is ignored" + DidYouMean(meant != nullptr ? meant->name : "");
    if (meant != nullptr) finding.WithFix(ChangeTo(finding.span, meant->name));
  }
  finding.WithFix(Removal(node, attr, is_default, context));
}

// Returns the attr's definition in some release, or null if no known release has it.
const AttrDef* DefinitionInAnyRelease(const NodeType& type, std::string_view name) {
  if (const AttrDef* attr = type.op->FindAttr(name)) return attr;
  const Release* first = FirstReleaseWithAttr(type.op_name, name);
  return first != nullptr ? first->FindOp(type.op_name)->FindAttr(name) : nullptr;
}

// Finds the targets that lack the attr and refuse the node for it, or, if `ignoring` is true, those
// that lack it and go on.
std::optional<Refusal> FindTargetsWithoutAttr(const NodeType& type, const Attr& attr, bool ignoring,
                                              const RuleContext& context) {
  return FindRefusal(context.options(), [&](const Release& release) -> std::optional<bool> {
    const OpDef* op = SignatureIn(release, type, context);
    if (op == nullptr) return std::nullopt;
    if (op->FindAttr(attr.name) != nullptr || release.ignores_unknown_attrs != ignoring)
      return false;
    // If ignoring the attr changes the dtype of an input, type-mismatch reports that instead.
    return !ignoring || !FindRetypedInput(type, *op);
  });
}

void CheckTargets(const Node& node, const NodeType& type, const Attr& attr, const AttrDef* meant,
                  RuleContext& context) {
  std::optional<Refusal> refusal = FindTargetsWithoutAttr(type, attr, /*ignoring=*/false, context);
  const bool is_ignored = !refusal;
  if (is_ignored) refusal = FindTargetsWithoutAttr(type, attr, /*ignoring=*/true, context);
  if (!refusal) return;
  const AttrDef* known = DefinitionInAnyRelease(type, attr.name);
  if (is_ignored && known == nullptr) return ReportIgnored(node, type, attr, meant, context);
  const bool is_default = known != nullptr && known->default_value == attr.value;
  const bool is_hint = IsHintAttr(type.op_name, attr.name);
  if (is_ignored && (is_default || is_hint || attr.value.HasPlaceholder())) return;

  Finding& finding = Report(node, type, attr, context);
  refusal->Grade(finding.As(is_ignored ? Severity::kWarning : Severity::kError));
  finding.message += refusal->where;
  if (is_ignored) finding.message += ", so it is ignored there and results may differ";
  finding.message += refusal->WayOut(
      "has it", type.op_name, [&](const OpDef& op) { return op.FindAttr(attr.name) != nullptr; });
  if (is_default) finding.message += "; it has its default value, so `lint --fix` can remove it";
  if (!is_default && is_hint) finding.message += kRetargetAdvice;
  if (known == nullptr && meant != nullptr) {
    finding.message += DidYouMean(meant->name);
    finding.WithFix(ChangeTo(finding.span, meant->name));
  }
  finding.WithFix(Removal(node, attr, is_default, context));
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  // Function calls are skipped: a call may pass attrs that the signature does not declare, as
  // values for placeholders in the body.
  if (type.op == nullptr || type.callee != nullptr) return;
  for (const Attr* attr : type.attrs) {
    const auto lacks = [&](const OpDef& op) { return op.FindAttr(attr->name) == nullptr; };
    if (attr->name.starts_with('_') || !FindRefusalOfOp(type, context, lacks)) continue;
    const AttrDef* meant = LikelyAttr(type, attr->name);
    // A typo for a required attr is reported by the missing-attr rule instead.
    if (meant != nullptr && !meant->default_value) continue;
    if (context.options().targets.empty()) {
      ReportIgnored(node, type, *attr, meant, context);
    } else {
      CheckTargets(node, type, *attr, meant, context);
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-attr",
    .severity = Severity::kWarning,
    .summary = "The op has no attr of this name.",
    .remedy = {.help = "correct the name, or remove the attr"},
    .explanation =
        "TensorFlow logs an unknown attr and ignores it, so a misspelt attr silently takes its "
        "default. Names that start with `_` are not checked. It is an `info` in a graph from "
        "a newer TensorFlow. With `--no-builtin-ops`, the message says whether the attr has "
        "its default value and so is safe to remove.\n\nWith `--target`, it is an error for an old "
        "release that refuses unknown attrs. For a release that ignores them, an attr that is only "
        "too new is reported unless it has its default value or cannot change a result.",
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
