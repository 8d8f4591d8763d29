#include "core/analysis/problems.h"

#include "core/text/quote.h"

namespace graphdef {
namespace {

std::string_view CodeOf(ProblemKind kind) {
  switch (kind) {
    case ProblemKind::kUnknownField:
      return "unknown-field";
    case ProblemKind::kInvalidValue:
    case ProblemKind::kInvalidUtf8:
      return "invalid-value";
    case ProblemKind::kDuplicateField:
    case ProblemKind::kDuplicateKey:
      return "duplicate-field";
    case ProblemKind::kDuplicateAttr:
      return "duplicate-attr";
    default:
      return "syntax";
  }
}

// What is absent may have been in the part that is lost, unless a note shows a likely match.
bool ReportsAbsence(const Finding& finding, Offset cut) {
  const std::string_view code = finding.code;
  return (finding.notes.empty() || finding.notes[0].span.end > cut) &&
         (code == "unknown-input" || code == "unknown-colocation" || code == "unknown-op" ||
          code == "unknown-function" || code == "unknown-endpoint" || code == "function-return");
}

}  // namespace

void ProblemReporter::Report(const Block& block, RuleContext& context) {
  const Document& document = context.document();
  const Tree tree = document.Parse(block);
  const Node* node = context.model().NodeOf(block);
  const Scope* scope = context.model().ScopeOf(*block.after);
  for (const Problem& problem : tree.problems) {
    if (problem.cause != Cause::kOwn && !seen_.insert(problem.cause).second) continue;
    if (problem.cause == Cause::kMergeConflict) conflict_ = problem.span;
    if (problem.cause == Cause::kEarlyEnd) cut_ = problem.span.begin;
    context.rule = FindRule(CodeOf(problem.kind));
    Finding& finding = node != nullptr
                           ? context.Report(*node, problem.span, problem.message)
                           : context.Report(scope != nullptr ? scope->function : nullptr,
                                            problem.span, problem.message);
    finding.As(problem.is_error() ? Severity::kError : Severity::kWarning);
    if (problem.related) {
      finding.WithNote(*problem.related, problem.kind == ProblemKind::kSyntax
                                             ? "it opens here"
                                             : "the other is here");
    } else if (block.role == BlockRole::kEnd && problem.cause == Cause::kEarlyEnd) {
      const Tree opener = document.Parse(*block.after->opener);
      finding.WithNote(opener.field().value_span(), "it opens here");
    }
    if (!problem.replacement) continue;
    const std::string& text = *problem.replacement;
    const bool is_trivia = problem.kind == ProblemKind::kEncoding ||
                           problem.cause == Cause::kForeignComment ||
                           problem.cause == Cause::kUnicodeSpace;
    finding.WithFix({text.empty()  ? "Remove it"
                     : text == " " ? "Change to a plain space"
                                   : "Change to " + Printable(text, 60),
                     {{problem.span, text}},
                     is_trivia});
  }
}

void ProblemReporter::DropEchoes(std::vector<Finding>& findings) const {
  if (conflict_) {
    std::erase_if(findings, [&](const Finding& finding) { return finding.span != *conflict_; });
  } else if (cut_) {
    std::erase_if(findings, [&](const Finding& finding) { return ReportsAbsence(finding, *cut_); });
  }
}

}  // namespace graphdef
