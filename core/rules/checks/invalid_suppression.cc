#include "core/rules/rule.h"
#include "core/rules/suppression_comment.h"

namespace graphdef::rules::invalid_suppression {

// This rule has no check hook, because comments are not in the model. CheckSuppressionComment
// reports its findings.
extern const Rule kRule{
    .code = kInvalidSuppression,
    .severity = Severity::kWarning,
    .summary = "A suppression comment does not do what it seems to.",
    .remedy = {.help = "write `# graphdef-ls: ignore[CODE]`; `graphdef-ls rules` lists the codes"},
    .explanation =
        "A code without square brackets is read as a reason, so the comment suppresses every "
        "rule. A misspelt code or directive suppresses nothing. Only a comment that names "
        "`invalid-suppression` suppresses this warning.",
    .example = R"(# graphdef-ls: ignore-file cycle
node { name: "a" op: "NoOp" }
)",
    .for_opencv = true,
};

}  // namespace graphdef::rules::invalid_suppression
