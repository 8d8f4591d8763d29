#include "server/lsp/diagnostics.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "core/analysis/analysis.h"
#include "core/analysis/suppressions.h"
#include "core/text/quote.h"
#include "server/lsp/editor_wording.h"
#include "server/lsp/source_links.h"

namespace graphdef {
namespace {

constexpr std::string_view kSource = "graphdef-ls";
constexpr int kUnnecessaryTag = 1;

int LspSeverity(Severity severity) { return static_cast<int>(severity) + 1; }

Json OmissionNotice(const OpenDocument& document, size_t omitted,
                    const ClientCapabilities& client) {
  const std::string message = fmt::format("{} not shown; `graphdef-ls lint` lists them all",
                                          Counted(static_cast<long long>(omitted), "more finding"));
  return {{"range", document.ToRange({})},
          {"severity", LspSeverity(Severity::kInfo)},
          {"source", kSource},
          {"message", ForEditor(message, client)}};
}

// Editors keep a file's byte order mark out of its text, and write it again on each save.
std::optional<Finding> HiddenByteOrderMark(const OpenDocument& document) {
  const Analysis& analysis = document.analysis();
  if (!document.has_byte_order_mark_on_disk() || analysis.document().byte_order_mark_size() > 0) {
    return std::nullopt;
  }
  std::optional<Severity> severity = Severity::kWarning;
  const auto& severities = analysis.options().severities;
  if (const auto set = severities.find("syntax"); set != severities.end()) severity = set->second;
  if (!severity) return std::nullopt;
  return Finding{.code = "syntax",
                 .severity = *severity,
                 .message =
                     "the file on disk starts with a byte order mark, which TensorFlow refuses; "
                     "save it with the encoding UTF-8, not UTF-8 with BOM"};
}

Json DiagnosticsOf(OpenDocument& document, const ClientCapabilities& client) {
  Json diagnostics = Json::array();
  if (const std::string_view cause = document.why_unreadable(); !cause.empty()) {
    diagnostics.push_back({{"range", document.ToRange(document.analysis().document().LineSpan(0))},
                           {"severity", LspSeverity(Severity::kError)},
                           {"code", "syntax"},
                           {"source", kSource},
                           {"message", ForEditor(cause, client)}});
    return diagnostics;
  }
  if (const std::optional<Finding> mark = HiddenByteOrderMark(document)) {
    diagnostics.push_back(ToDiagnostic(*mark, document, client));
  }
  const Report report = document.analysis().Diagnose(kMaxDiagnostics);
  if (report.omitted > 0) diagnostics.push_back(OmissionNotice(document, report.omitted, client));
  SourceLines sources = SourceLinesOf(document);
  for (const Finding& finding : report.findings) {
    diagnostics.push_back(ToDiagnostic(finding, document, client));
    if (const auto source = sources.Of(finding)) AddSourceNote(*source, client, diagnostics.back());
  }
  return diagnostics;
}

}  // namespace

Json ToDiagnostic(const Finding& finding, const OpenDocument& document,
                  const ClientCapabilities& client) {
  Json diagnostic;
  diagnostic["range"] = document.ToRange(finding.span);
  diagnostic["severity"] = LspSeverity(finding.severity);
  diagnostic["code"] = finding.code;
  diagnostic["source"] = kSource;
  if (finding.unnecessary && client.Has("textDocument.publishDiagnostics.tagSupport")) {
    diagnostic["tags"].push_back(kUnnecessaryTag);
  }
  // Most findings have a fix that only suppresses them. Any other fix or action is help enough.
  const bool has_action = finding.fixes.size() > 1 ||
                          (!finding.fixes.empty() && !CanBeSuppressed(finding)) ||
                          (finding.remedy != nullptr && !finding.remedy->action.empty());
  std::string message = ForEditor(has_action ? finding.message : MessageWithHelp(finding), client);
  for (const Note& note : finding.notes) {
    if (client.Has("textDocument.publishDiagnostics.relatedInformation")) {
      diagnostic["relatedInformation"].push_back({{"location", document.ToLocation(note.span)},
                                                  {"message", ForEditor(note.message, client)}});
    } else {
      const Position at =
          document.analysis().document().PositionOf(note.span.begin, document.unit());
      message += fmt::format("\nline {}: {}", at.line + 1, ForEditor(note.message, client));
    }
  }
  diagnostic["message"] = std::move(message);
  return diagnostic;
}

void ClearDiagnostics(Session& session, std::string_view uri) {
  session.Notify("textDocument/publishDiagnostics", {{"uri", uri}, {"diagnostics", Json::array()}});
}

void Publisher::Advance(Session& session, OpenDocument& document, const Interrupt& interrupt) {
  Analysis& analysis = document.analysis();
  // Clear `next_` first, so that a step that throws is not retried until the next edit.
  const Step step = std::exchange(next_, Step::kNone);
  if (step == Step::kFirst) {
    if (analysis.document().size() <= kSmallDocumentSize) analysis.RunPendingPasses();
    published_.clear();
  } else if (!analysis.RunPendingPasses(
                 step == Step::kStructure ? Analysis::Stage::kStructure : Analysis::Stage::kShapes,
                 interrupt)) {
    next_ = step;
    return;
  }
  Publish(session, document);
  if (!analysis.is_up_to_date(Analysis::Stage::kStructure)) {
    next_ = Step::kStructure;
  } else if (!analysis.is_up_to_date(Analysis::Stage::kShapes)) {
    next_ = Step::kShapes;
  }
}

void Publisher::Publish(Session& session, OpenDocument& document) {
  Json diagnostics = DiagnosticsOf(document, session.client());
  std::string text = Serialize(diagnostics);
  if (text == published_) return;
  published_ = std::move(text);
  session.Notify("textDocument/publishDiagnostics", {{"uri", document.uri()},
                                                     {"version", document.version()},
                                                     {"diagnostics", std::move(diagnostics)}});
}

}  // namespace graphdef
