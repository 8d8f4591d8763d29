#include "core/rewrite/node_comments.h"
#include "core/rules/rule_kit.h"
#include "core/syntax/lexer.h"
#include "core/syntax/map_keys.h"

namespace graphdef::rules::duplicate_attr {
namespace {

bool HaveSameTokens(Field a, Field b) {
  Lexer left(a.value_text());
  Lexer right(b.value_text());
  while (true) {
    const Token token = left.Next();
    if (left.Text(token) != right.Text(right.Next())) return false;
    if (token.kind == TokenKind::kEnd) return true;
  }
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  if (!node.has_duplicate_attrs) return;
  const NodeSyntax& syntax = context.Syntax(node);
  const NodeComments comments(syntax);
  MapKeys keys;
  for (const Field entry : syntax.field().children("attr")) {
    const std::optional<IgnoredEntry> ignored = keys.Add(entry);
    if (!ignored) continue;
    // An entry with a different value may be the one that the user wants, or have the wrong key.
    const bool loses_nothing =
        HaveSameTokens(ignored->entry, entry) && !comments.AreOn(ignored->entry);
    context.Report(node, ignored->problem.span, ignored->problem.message)
        .WithNote(*ignored->problem.related, "this entry replaces it")
        .WithFix({.title = "Remove the ignored entry",
                  .edits = {RemoveField(context.document(), ignored->entry)},
                  .safe = loses_nothing});
  }
}

}  // namespace

extern const Rule kRule{
    .code = "duplicate-attr",
    .severity = Severity::kWarning,
    .summary = "An attr is given twice.",
    .remedy = {.help = "remove the entry that you do not mean"},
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
