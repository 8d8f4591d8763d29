// Findings as a SARIF 2.1.0 log, with a result on each line.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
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

// GitHub cannot show a result in a symlink, so a relative path is resolved, unless that leads out
// of the working directory.
std::string Uri(const std::string& path) {
  namespace fs = std::filesystem;
  if (fs::path(path).is_relative()) {
    std::error_code error;
    const fs::path resolved = fs::relative(fs::path(".") / path, error);
    if (!resolved.empty() && *resolved.begin() != "..") return UriOfPath(resolved.native());
  }
  return UriOfPath(std::string_view(path).substr(path.starts_with("./") ? 2 : 0));
}

// Returns a message object for the first paragraph of `text`, within GitHub's limit on
// descriptions.
std::string Description(std::string_view text) {
  constexpr size_t kLongestDescription = 1000;
  std::string paragraph(text.substr(0, text.find("\n\n")));
  std::replace(paragraph.begin(), paragraph.end(), '\n', ' ');
  const auto braces =
      std::ranges::count_if(paragraph, [](char c) { return c == '{' || c == '}' || c == ']'; });
  // Escaping adds a character for each of these.
  const size_t reserved = std::min<size_t>(braces, kLongestDescription / 2);
  return Message(Printable(paragraph, kLongestDescription - reserved));
}

std::string RuleDescriptor(std::string_view code, Severity severity, std::string_view summary,
                           std::string_view explanation, std::string_view help) {
  return fmt::format(
      R"({{"id": "{0}", "name": "{0}", "shortDescription": {1}, "fullDescription": {2}, )"
      R"("help": {3}, "defaultConfiguration": {{"level": "{4}"}}}})",
      code, Description(summary), Description(explanation), help, Level(severity));
}

std::string RuleDescriptors(const RunSummary& summary) {
  std::vector<std::string> rules;
  for (const Rule* rule : AllRules()) {
    rules.push_back(RuleDescriptor(
        rule->code, rule->severity, rule->summary, rule->explanation,
        fmt::format(R"({{"text": {0}, "markdown": {0}}})", JsonString(rule->explanation))));
  }
  for (const auto& [code, rule] : summary.custom_rules) {
    // The help is plain text, because the message is the user's and must not be read as Markdown.
    const std::string& message = rule.message.empty() ? code : rule.message;
    rules.push_back(RuleDescriptor(
        code, rule.severity, message, message,
        Message(message + "\n\nThis rule is defined by a [[rule]] table in graphdef-ls.toml.")));
  }
  return Joined(rules, ",\n", rules.size());
}

std::string BeginSarif() {
  return R"({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", )"
         R"("runs": [{"columnKind": "unicodeCodePoints", "newlineSequences": ["\r\n", "\n", "\r"], )"
         R"("results": [)";
}

void AppendPhysicalLocation(const LintedFile& file, Span span, std::string& out) {
  // GitHub requires a line and a column, so a finding in a binary file is put at its start.
  const Region region = file.origin.binary ? Region{1, 1, 1, 1} : file.RegionOf(span);
  fmt::format_to(
      std::back_inserter(out),
      R"("physicalLocation": {{"artifactLocation": {{"uri": "{}"}}, )"
      R"("region": {{"startLine": {}, "startColumn": {}, "endLine": {}, "endColumn": {}}}}})",
      file.shown_name, region.line, region.column, region.end_line, region.end_column);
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
                 Message((place.empty() ? "" : place + ": ") + MessageWithHelp(finding)));
  AppendPhysicalLocation(file, finding.span, out);
  AppendLogicalLocation(finding, out);
  out += R"(}], "relatedLocations": [)";
  for (size_t i = 0; i < finding.notes.size(); ++i) {
    fmt::format_to(sink, R"({}{{"id": {}, "message": {}, )", i == 0 ? "" : ", ", i,
                   Message(finding.notes[i].message));
    AppendPhysicalLocation(file, finding.notes[i].span, out);
    out += '}';
  }
  const Fingerprint& fingerprint = file.fingerprints.at(&finding);
  fmt::format_to(
      sink,
      R"(], "partialFingerprints": {{"primaryLocationLineHash": "{}", "findingHash/v1": "{}"}}}})",
      fingerprint.line, fingerprint.logical);
}

// The rules follow the results, because custom rules are found only as the files are checked.
std::string EndSarif(const RunSummary& summary) {
  const std::set<std::string>& failures = summary.failures;
  std::vector<std::string> notifications;
  notifications.reserve(failures.size());
  for (const std::string& failure : failures) {
    notifications.push_back(
        fmt::format(R"({{"level": "error", "message": {}}})", Message(failure)));
  }
  return fmt::format(
      R"(],{0}"tool": {{"driver": {{"name": "graphdef-ls", "version": "{3}", "rules": [{0}{4}]}}}},)"
      R"({0}"invocations": [{{"executionSuccessful": {1}, "toolExecutionNotifications": [{2}]}}])"
      R"(}}]}}{0})",
      '\n', failures.empty(), Joined(notifications, ", ", notifications.size()), GRAPHDEF_VERSION,
      RuleDescriptors(summary));
}

}  // namespace

const Format kSarifFormat{.name = Uri,
                          .begin = BeginSarif,
                          .append = AppendSarif,
                          .separator = ",",
                          .end = EndSarif,
                          .needs_fingerprints = true};

}  // namespace graphdef::lint
