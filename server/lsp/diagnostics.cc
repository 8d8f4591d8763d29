#include "server/lsp/diagnostics.h"

#include <fmt/compile.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>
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

bool TakesNotes(const ClientCapabilities& client) {
  return client.Has("textDocument.publishDiagnostics.relatedInformation");
}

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

// Most findings have a fix that only suppresses them. Any other fix or action is help enough.
bool HasAction(const Finding& finding) {
  return finding.fixes.size() > 1 || (!finding.fixes.empty() && !CanBeSuppressed(finding)) ||
         (finding.remedy != nullptr && !finding.remedy->action.empty());
}

// Returns all that ToDiagnostic reads from a finding, except its span and notes.
std::string WordingKey(const Finding& finding) {
  std::string key = {static_cast<char>(finding.severity), static_cast<char>(finding.unnecessary)};
  key.append(finding.code).append("\n").append(finding.message).append("\n");
  return HasAction(finding) ? key : key.append(finding.help());
}

std::string RangeText(const OpenDocument& document, Span span) {
  const Document& text = document.analysis().document();
  const Position start = text.PositionOf(span.begin, document.unit());
  const Position end = text.PositionOf(span.end, document.unit());
  return fmt::format(
      FMT_COMPILE(R"({{"end":{{"character":{},"line":{}}},"start":{{"character":{},"line":{}}}}})"),
      end.column, end.line, start.column, start.line);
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
  std::string message =
      ForEditor(HasAction(finding) ? finding.message : MessageWithHelp(finding), client);
  for (const Note& note : finding.notes) {
    if (TakesNotes(client)) {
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
  using Stage = Analysis::Stage;
  const auto first_stale_stage = [&]() -> std::optional<Stage> {
    for (const Stage stage : {Stage::kScopes, Stage::kStructure, Stage::kShapes}) {
      if (!analysis.is_up_to_date(stage)) return stage;
    }
    return std::nullopt;
  };
  // Clear `next_` first, so that a step that throws is not retried until the next edit.
  if (std::exchange(next_, Step::kNone) == Step::kFirst) {
    if (analysis.document().size() <= kSmallDocumentSize) analysis.RunPendingPasses();
    published_.clear();
  } else if (!analysis.RunPendingPasses(first_stale_stage().value_or(Stage::kShapes), interrupt)) {
    next_ = Step::kLaterStage;
    return;
  }
  Publish(session, document);
  if (first_stale_stage()) next_ = Step::kLaterStage;
}

void Publisher::Publish(Session& session, OpenDocument& document) {
  std::string text = SerializeDiagnostics(document, session.client());
  if (text == published_) return;
  published_ = std::move(text);
  session.NotifySerialized("textDocument/publishDiagnostics",
                           fmt::format(R"({{"diagnostics":{},"uri":{},"version":{}}})", published_,
                                       Serialize(document.uri()), document.version()));
}

std::string Publisher::SerializeDiagnostics(OpenDocument& document,
                                            const ClientCapabilities& client) {
  std::string list = "[";
  const auto add = [&](std::string_view diagnostic) -> std::string& {
    return list.append(list.size() > 1 ? "," : "").append(diagnostic);
  };
  if (const std::string_view cause = document.why_unreadable(); !cause.empty()) {
    return add(Serialize({{"range", document.ToRange(document.analysis().document().LineSpan(0))},
                          {"severity", LspSeverity(Severity::kError)},
                          {"code", "syntax"},
                          {"source", kSource},
                          {"message", ForEditor(cause, client)}})) += ']';
  }
  if (const std::optional<Finding> mark = HiddenByteOrderMark(document))
    add(Serialize(ToDiagnostic(*mark, document, client)));
  const Report report = document.analysis().DiagnoseQuickly(kMaxDiagnostics);
  if (report.omitted > 0) add(Serialize(OmissionNotice(document, report.omitted, client)));
  SourceLines sources = SourceLinesOf(document);
  const bool takes_notes = TakesNotes(client);
  const std::string uri = Serialize(document.uri());
  if (wordings_.size() > 8 * kMaxDiagnostics) wordings_.clear();
  for (const Finding& finding : report.findings) {
    const auto source = sources.Of(finding);
    if (source || (!finding.notes.empty() && !takes_notes)) {
      Json diagnostic = ToDiagnostic(finding, document, client);
      if (source) AddSourceNote(*source, client, diagnostic);
      add(Serialize(diagnostic));
      continue;
    }
    add(R"({"range":)").append(RangeText(document, finding.span)).append(",");
    AppendNotes(finding, document, uri, client, list);
    list += WordingOf(finding, document, client);
  }
  return list += ']';
}

// Appends the member `relatedInformation` and a comma, unless the finding has no notes.
void Publisher::AppendNotes(const Finding& finding, const OpenDocument& document,
                            std::string_view uri_json, const ClientCapabilities& client,
                            std::string& out) {
  if (finding.notes.empty()) return;
  std::string_view separator = R"("relatedInformation":[)";
  for (const Note& note : finding.notes) {
    std::string& message = wordings_[note.message];
    if (message.empty()) message = Serialize(ForEditor(note.message, client));
    out.append(std::exchange(separator, ","));
    out.append(R"({"location":{"range":)").append(RangeText(document, note.span));
    out.append(R"(,"uri":)").append(uri_json).append(R"(},"message":)").append(message).append("}");
  }
  out += "],";
}

// Returns the members of the diagnostic other than its range and notes, and its closing brace.
const std::string& Publisher::WordingOf(const Finding& finding, const OpenDocument& document,
                                        const ClientCapabilities& client) {
  std::string& wording = wordings_[WordingKey(finding)];
  if (wording.empty()) {
    Json diagnostic = ToDiagnostic(finding, document, client);
    diagnostic.erase("range");
    diagnostic.erase("relatedInformation");
    wording = Serialize(diagnostic).substr(1);
  }
  return wording;
}

}  // namespace graphdef
