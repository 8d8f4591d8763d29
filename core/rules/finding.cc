#include "core/rules/finding.h"

namespace graphdef {
namespace {
constexpr std::string_view kSeverityNames[] = {"error", "warning", "info", "hint"};
}

std::string_view SeverityName(Severity severity) {
  return kSeverityNames[static_cast<size_t>(severity)];
}

std::optional<Severity> SeverityFromName(std::string_view name) {
  for (size_t i = 0; i < std::size(kSeverityNames); ++i) {
    if (kSeverityNames[i] == name) return static_cast<Severity>(i);
  }
  return std::nullopt;
}

Finding& Finding::As(Severity level) {
  severity = level;
  return *this;
}

Finding& Finding::AsLimitNotice() {
  is_limit_notice = true;
  return As(Severity::kInfo);
}

Finding& Finding::AsSharedCause() {
  has_shared_cause = true;
  return *this;
}

Finding& Finding::WithNote(Span where, std::string text) {
  notes.push_back({where, std::move(text)});
  return *this;
}

Finding& Finding::WithFix(Fix fix) {
  fixes.push_back(std::move(fix));
  return *this;
}

Finding& Finding::WithRemedy(const Remedy& way_out) {
  remedy = &way_out;
  return *this;
}

std::string MessageWithHelp(const Finding& finding) {
  if (finding.help().empty()) return finding.message;
  return (finding.message + "\nhelp: ").append(finding.help());
}

}  // namespace graphdef
