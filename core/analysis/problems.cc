#include "core/analysis/problems.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/foreign_trivia.h"
#include "core/syntax/problem_log.h"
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

// Returns true if the finding is about a missing definition that may have been in the text lost
// after `cut`. A finding with a note before the cut, such as a "did you mean" match, is kept.
bool ReportsAbsence(const Finding& finding, Offset cut) {
  const std::string_view code = finding.code;
  if (code == "invalid-suppression") return finding.span.begin >= cut;  // The comment is cut too.
  return (finding.notes.empty() || finding.notes[0].span.end > cut) &&
         (code == "unknown-input" || code == "unknown-colocation" || code == "unknown-op" ||
          code == "unknown-function" || code == "unknown-endpoint" || code == "function-return");
}

void ReportFullLog(const Tree& tree, const Node* node, RuleContext& context) {
  const Problem& last = tree.problems[kMaxProblemsInBlock - 1];
  const std::string message = fmt::format(
      "{} has {} problems up to here; any others in it are reported once these are fixed",
      Quoted(tree.field().name()), kMaxProblemsInBlock);
  context.rule = FindRule(CodeOf(last.kind));
  (node != nullptr ? context.Report(*node, last.span, message) : context.Report(last.span, message))
      .AsLimitNotice();
}

// Returns true for the `//` in `s: gs://bucket/x"`, where the fault to report is the missing quote.
bool IsPartOfUrl(const Problem& problem, const Tree& tree) {
  return problem.cause == Cause::kForeignComment && tree.damaged &&
         tree.text.substr(0, problem.span.begin - tree.base).ends_with(':');
}

void OfferFixes(Finding& finding, const Problem& problem, const Document& document) {
  if (problem.cause == Cause::kForeignComment || problem.cause == Cause::kUnicodeSpace) {
    // One finding stands for all problems with this cause, so its fix covers the whole file.
    std::vector<TextEdit> edits = SafeTriviaEdits(document, problem.cause);
    const bool fixes_this_one = std::ranges::count(edits, problem.span, &TextEdit::span) > 0;
    if (!edits.empty()) {
      finding.WithFix({.title = problem.cause == Cause::kForeignComment
                                    ? "Change the file's // comments to #"
                                    : "Change the file's Unicode spaces to plain ones",
                       .edits = std::move(edits),
                       .safe = true});
    }
    if (fixes_this_one) return;
    if (problem.replacement) {
      finding.WithNote(
          problem.span,
          "this is not fixed automatically, because it may be part of a value; check the "
          "quotes and syntax errors up to this line, or change it by hand");
    }
  }
  if (!problem.replacement) return;
  const std::string& text = *problem.replacement;
  finding.WithFix({.title = text.empty()  ? "Remove it"
                            : text == " " ? "Change to a plain space"
                                          : "Change to " + Printable(text, 60),
                   .edits = {{problem.span, text}},
                   .safe = problem.kind == ProblemKind::kEncoding});
}

}  // namespace

void ProblemReporter::Report(const Block& block, RuleContext& context) {
  const Document& document = context.document();
  const Tree tree = document.Parse(block);
  const Node* node = context.model().NodeOf(block);
  const Scope* scope = context.model().ScopeOf(*block.after);
  if (tree.problems.size() >= kMaxProblemsInBlock) ReportFullLog(tree, node, context);
  for (const Problem& problem : tree.problems) {
    if (IsPartOfUrl(problem, tree)) continue;
    if (problem.cause != Cause::kOwn && !seen_.insert(problem.cause).second) continue;

    context.rule = FindRule(CodeOf(problem.kind));
    Finding& finding = node != nullptr
                           ? context.Report(*node, problem.span, problem.message)
                           : context.Report(scope != nullptr ? scope->function : nullptr,
                                            problem.span, problem.message);
    finding.As(problem.is_error() ? Severity::kError : Severity::kWarning);
    if (problem.related) {
      finding.WithNote(*problem.related, problem.kind == ProblemKind::kSyntax
                                             ? "it opens here"
                                             : "the conflicting field is here");
    } else if (block.role == BlockRole::kEnd && problem.cause == Cause::kEarlyEnd) {
      const Tree opener = document.Parse(*block.after->opener);
      finding.WithNote(opener.field().value_span(), "it opens here");
    }
    if (context.options().fixes) OfferFixes(finding, problem, document);
  }
}

void ProblemReporter::Survey(const Block& block, const Document& document) {
  const std::string_view text = document.TextOf(block);
  const bool is_at_end = block.index + 2 >= document.blocks().size();
  const bool may_conflict = !conflict_ && text.find_first_of("<=|>") != std::string_view::npos;
  if (!is_at_end && !may_conflict) return;
  for (const Problem& problem : document.Parse(block).problems) {
    if (problem.cause == Cause::kMergeConflict && !conflict_) conflict_ = problem.span;
    if (problem.cause == Cause::kEarlyEnd && !cut_) cut_ = problem.span.begin;
  }
}

bool ProblemReporter::IsFollowOnError(const Finding& finding) const {
  if (conflict_) return finding.span != *conflict_;
  return cut_ && ReportsAbsence(finding, *cut_);
}

}  // namespace graphdef
