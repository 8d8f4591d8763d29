// Findings as a SARIF 2.1.0 log, with a result on each line.
#include <fmt/format.h>

#include <iterator>

#include "core/rules/rule.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/cli/lint/format.h"
#include "server/cli/output.h"

namespace graphdef::lint {
namespace {

std::string_view Level(Severity severity) {
  return severity <= Severity::kWarning ? SeverityName(severity) : "note";
}

// Returns a SARIF message object for `text`, escaped because SARIF reads `[a](b)` as a link and
// braces as a placeholder.
std::string Message(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{' || text[i] == '}') escaped += text[i];
    escaped += text[i];
    if (text.substr(i).starts_with("](")) escaped += ' ';
  }
  return fmt::format(R"({{"text": {}}})", JsonString(escaped));
}

std::string Uri(const std::string& path) {
  return UriOfPath(std::string_view(path).substr(path.starts_with("./") ? 2 : 0));
}

std::string BeginSarif() {
  std::vector<std::string> rules;
  for (const Rule* rule : AllRules()) {
    rules.push_back(fmt::format(
        R"({{"id": "{0}", "shortDescription": {{"text": {1}}}, )"
        R"("help": {{"text": {2}, "markdown": {2}}}, "defaultConfiguration": {{"level": "{3}"}}}})",
        rule->code, JsonString(rule->summary), JsonString(rule->explanation),
        Level(rule->severity)));
  }
  return fmt::format(
      R"({{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", )"
      R"("runs": [{{"columnKind": "unicodeCodePoints", "newlineSequences": ["\r\n", "\n", "\r"], )"
      R"("tool": {{"driver": {{"name": "graphdef-ls", "version": "{}", "rules": [{}{}]}}}}, )"
      R"("results": [)",
      GRAPHDEF_VERSION, '\n', Joined(rules, ",\n", rules.size()));
}

void AppendPhysicalLocation(const LintedFile& file, Span span, std::string& out) {
  const auto sink = std::back_inserter(out);
  fmt::format_to(sink, R"("physicalLocation": {{"artifactLocation": {{"uri": "{}"}})",
                 file.shown_name);
  if (!file.origin.binary) {
    const Region region = file.RegionOf(span);
    fmt::format_to(
        sink,
        R"(, "region": {{"startLine": {}, "startColumn": {}, "endLine": {}, "endColumn": {}}})",
        region.line, region.column, region.end_line, region.end_column);
  }
  out += '}';
}

void AppendLogicalLocation(const Finding& finding, std::string& out) {
  if (!finding.node && !finding.function) return;
  const std::string name = finding.node ? *finding.node : finding.function.value_or("");
  const std::string scope = finding.node && finding.function ? *finding.function + ":" : "";
  fmt::format_to(
      std::back_inserter(out),
      R"(, "logicalLocations": [{{"name": {}, "fullyQualifiedName": {}, "kind": "{}"}}])",
      JsonString(name), JsonString(scope + name), finding.node ? "element" : "function");
}

void AppendSarif(const LintedFile& file, const Finding& finding, std::string& out) {
  const auto sink = std::back_inserter(out);
  const std::string place = file.origin.binary ? PlaceByName(finding) : "";
  fmt::format_to(sink, R"({}{{"ruleId": "{}", "level": "{}", "message": {}, "locations": [{{)",
                 '\n', finding.code, Level(finding.severity),
                 Message(place.empty() ? finding.message : place + ": " + finding.message));
  AppendPhysicalLocation(file, finding.span, out);
  AppendLogicalLocation(finding, out);
  out += R"(}], "relatedLocations": [)";
  for (size_t i = 0; i < finding.notes.size(); ++i) {
    fmt::format_to(sink, R"({}{{"id": {}, "message": {}, )", i == 0 ? "" : ", ", i,
                   Message(finding.notes[i].message));
    AppendPhysicalLocation(file, finding.notes[i].span, out);
    out += '}';
  }
  out += "]}";
}

std::string EndSarif(const std::vector<std::string>& failures) {
  std::vector<std::string> notifications;
  notifications.reserve(failures.size());
  for (const std::string& failure : failures) {
    notifications.push_back(
        fmt::format(R"({{"level": "error", "message": {}}})", Message(failure)));
  }
  return fmt::format(
      R"(],{0}"invocations": [{{"executionSuccessful": {1}, "toolExecutionNotifications": [{2}]}}])"
      R"(}}]}}{0})",
      '\n', failures.empty(), Joined(notifications, ", ", notifications.size()));
}

}  // namespace

const Format kSarifFormat{
    .name = Uri, .begin = BeginSarif, .append = AppendSarif, .separator = ",", .end = EndSarif};

}  // namespace graphdef::lint
