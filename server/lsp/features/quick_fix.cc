// Code actions that apply one finding's fix or remedy, or all the safe fixes at once.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "core/analysis/analysis.h"
#include "core/analysis/suppressions.h"
#include "core/features/safe_fixes.h"
#include "core/refactor/retarget.h"
#include "core/rules/remedies.h"
#include "protocol/uri.h"
#include "server/lsp/binary_view.h"
#include "server/lsp/declare_external.h"
#include "server/lsp/diagnostics.h"
#include "server/lsp/editor_wording.h"
#include "server/lsp/feature.h"
#include "server/lsp/refactor_command.h"

namespace graphdef::features {
namespace {

constexpr const char* kQuickFixKind = "quickfix";
constexpr const char* kFixAllKind = "source.fixAll.graphdef";
constexpr const char* kFixAllCommand = "graphdef.fixAll";
constexpr const char* kDeclareExternalCommand = "graphdef.declareExternal";
constexpr size_t kMaxQuickFixes = 50;

// Expands `range` to whole lines, so that a fix is offered even if the cursor is not exactly on the
// underlined text.
Span WholeLines(const Document& text, Span range) {
  const auto line = [&](Offset at) {
    return text.LineSpan(text.PositionOf(at, ColumnUnit::kByte).line);
  };
  return {line(range.begin).begin, line(range.end).end};
}

std::vector<const Finding*> FindingsAt(const Report& report, Span range) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : report.findings) {
    if (finding.span.begin <= range.end && range.begin <= finding.span.end) {
      findings.push_back(&finding);
    }
  }
  return findings;
}

bool HasSafeFix(const Finding& finding) { return std::ranges::any_of(finding.fixes, &Fix::safe); }

// Returns the rewrite of the finding's node for the targets, and then that of the whole graph.
// Rules do not attach this fix, because it needs shapes and is too costly to make for every node.
std::vector<CodeAction> RetargetActions(const Analysis& analysis, const Finding& finding) {
  if (!finding.has_shared_cause) return {};
  const Node* node = analysis.model().NodeOf(analysis.document().BlockAt(finding.span.begin));
  std::optional<Fix> fix = node != nullptr ? refactor::RetargetFix(analysis, *node) : std::nullopt;
  if (!fix) return {};
  std::vector<CodeAction> actions;
  // The findings about attrs have fixes of their own.
  if (finding.code == "unknown-op") {
    actions.push_back(
        {.title = std::move(fix->title), .kind = kQuickFixKind, .edits = std::move(fix->edits)});
  }
  actions.push_back(
      {.title = "Rewrite the whole graph for " + analysis.options().targets.front().label,
       .kind = kQuickFixKind,
       .command = "graphdef.edit.retarget"});
  return actions;
}

// Returns the action that carries out `remedy`, unless that is work for the user.
std::optional<CodeAction> RemedyAction(const Remedy& remedy, const Session& session,
                                       const OpenDocument& document) {
  if (&remedy == &remedies::kExternal && PathOfUri(FileUriOf(document.uri()))) {
    return CodeAction{.title = "Declare the missing inputs as external in graphdef-ls.toml",
                      .kind = kQuickFixKind,
                      .command = kDeclareExternalCommand};
  }
  if (remedy.refactor.empty() || !session.client().Has("workspace.applyEdit")) return std::nullopt;
  return CodeAction{.title = std::string(remedy.action),
                    .kind = kQuickFixKind,
                    .command = RefactorCommand(remedy.refactor, remedy.choice)};
}

std::vector<CodeAction> QuickFixes(Session& session, OpenDocument& document, Span range) {
  if (!document.why_unreadable().empty()) return {};
  const Report report = document.analysis().Diagnose(kMaxDiagnostics);
  std::vector<const Finding*> findings = FindingsAt(report, range);
  // An "unnecessary" hint covers a whole node, so it must not hide other findings on the cursor's
  // line. If the range has only such hints, or nothing, search the whole line.
  if (std::ranges::all_of(findings, &Finding::unnecessary)) {
    findings = FindingsAt(report, WholeLines(document.analysis().document(), range));
  }

  std::vector<CodeAction> actions;
  std::vector<CodeAction> suppressions;
  std::shared_ptr<const Json> safely_fixable;
  bool offers_retarget = false;
  std::set<std::string> offered_commands;
  for (const Finding* finding : findings) {
    if (actions.size() + suppressions.size() >= kMaxQuickFixes) break;
    const auto diagnostic =
        std::make_shared<const Json>(ToDiagnostic(*finding, document, session.client()));
    if (!offers_retarget) {
      for (CodeAction& action : RetargetActions(document.analysis(), *finding)) {
        action.diagnostic = diagnostic;
        actions.push_back(std::move(action));
        offers_retarget = true;
      }
    }
    for (const Fix& fix : finding->fixes) {
      (IsSuppression(fix) ? suppressions : actions)
          .push_back({.title = fix.title,
                      .kind = kQuickFixKind,
                      .edits = fix.edits,
                      .diagnostic = diagnostic,
                      .preferred = fix.safe});
    }
    std::optional<CodeAction> remedy;
    if (finding->remedy != nullptr) remedy = RemedyAction(*finding->remedy, session, document);
    if (remedy && offered_commands.insert(remedy->command).second) {
      remedy->diagnostic = diagnostic;
      actions.push_back(std::move(*remedy));
    }
    if (HasSafeFix(*finding)) safely_fixable = diagnostic;
  }
  if (safely_fixable && std::ranges::count_if(report.findings, HasSafeFix) > 1) {
    // VS Code lists an action without a diagnostic last, so below the suppressions.
    actions.push_back({.title = std::string(kFixAllTitle),
                       .kind = kQuickFixKind,
                       .command = kFixAllCommand,
                       .diagnostic = safely_fixable});
  }
  // Editors highlight the first action, so every real fix comes before any suppression.
  std::ranges::move(suppressions, std::back_inserter(actions));
  return actions;
}

// Returns one edit that turns `before` into `after`, by replacing whole lines from the first that
// differs to the last.
TextEdit Difference(std::string_view before, std::string_view after) {
  const size_t same = std::ranges::mismatch(before, after).in1 - before.begin();
  const size_t head = before.substr(0, same).rfind('\n') + 1;
  before.remove_prefix(head);
  after.remove_prefix(head);
  const auto last = std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend());
  const size_t line_end = before.find('\n', before.rend() - last.first);
  const size_t tail = line_end == std::string_view::npos ? 0 : before.size() - line_end - 1;
  return {{static_cast<Offset>(head), static_cast<Offset>(head + before.size() - tail)},
          std::string(after.substr(0, after.size() - tail))};
}

struct SafeFixes {
  std::vector<TextEdit> edits;
  size_t count = 0;
  bool some_were_undone = false;
};

// Returns the edits that `lint --fix` would make, even for findings beyond kMaxDiagnostics.
SafeFixes AllSafeFixes(Session& session, OpenDocument& document) {
  if (!document.why_unreadable().empty()) return {};
  Analysis& analysis = document.analysis();
  analysis.RunPendingPasses();
  // Return early if nothing is fixable, which is the usual case: editors ask on every save.
  if (std::ranges::none_of(analysis.Diagnose().findings, HasSafeFix)) return {};
  const std::string text = analysis.document().Text();
  const FixedText fixed = ApplySafeFixes(text, analysis.options());
  if (fixed.reached_limit) session.ShowMessage(MessageType::kWarning, kFixLimitMessage);
  return {
      {Difference(text, fixed.analysis->document().Text())}, fixed.fixes, !fixed.undone.empty()};
}

std::vector<CodeAction> FixAllAction(Session& session, OpenDocument& document, Span /*range*/) {
  SafeFixes fixes = AllSafeFixes(session, document);
  if (fixes.count == 0) return {};
  return {
      {.title = std::string(kFixAllTitle), .kind = kFixAllKind, .edits = std::move(fixes.edits)}};
}

Json FixAll(Session& session, const Json& params) {
  OpenDocument& document = session.DocumentOf(params);
  const SafeFixes fixes = AllSafeFixes(session, document);
  if (fixes.count > 0) session.ApplyEdits(document, kFixAllTitle, fixes.edits);
  // The code action does not say this, because it would repeat it on every save.
  if (fixes.some_were_undone) {
    session.ShowMessage(MessageType::kInfo,
                        "Some fixes were not applied, because they would add a finding. They are "
                        "still offered as quick fixes.");
  }
  return {{"fixed", fixes.count}};
}

void InstallQuickFix(Registry& registry) {
  registry.OnCodeActions(kQuickFixKind, QuickFixes);
  registry.OnCodeActions(kFixAllKind, FixAllAction);
  registry.OnLongCommand(kFixAllCommand, FixAll);
  registry.OnCommand(kDeclareExternalCommand, DeclareExternal);
}

}  // namespace

extern const Feature kQuickFix{InstallQuickFix};

}  // namespace graphdef::features
