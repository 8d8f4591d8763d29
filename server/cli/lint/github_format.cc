// Findings as the workflow commands that GitHub Actions shows as annotations.
#include <fmt/format.h>

#include <iterator>

#include "server/cli/lint/format.h"
#include "server/io/files.h"

namespace graphdef::lint {
namespace {

constexpr std::string_view kSpecialInMessage = "%\r\n";
constexpr std::string_view kSpecialInProperty = "%\r\n:,";

std::string Escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<int>(c));
    }
  }
  return escaped;
}

std::string Name(const std::string& path) {
  const std::string name = PrintablePath(path);
  return Escaped(name.substr(name.starts_with("./") ? 2 : 0), kSpecialInProperty);
}

void AppendGithub(const LintedFile& file, const Finding& finding, std::string& out) {
  const auto sink = std::back_inserter(out);
  const bool is_loud = finding.severity <= Severity::kWarning;
  fmt::format_to(sink, "::{} title=graphdef-ls ({}),file={}",
                 is_loud ? SeverityName(finding.severity) : "notice", finding.code,
                 file.shown_name);
  // GitHub's log shows only the message, so the message repeats the file and position.
  std::string place = PrintablePath(file.origin.name);
  if (!file.origin.binary) {
    const Region region = file.RegionOf(finding.span);
    fmt::format_to(sink, ",line={},endLine={}", region.line, region.end_line);
    // GitHub accepts columns only for a range within one line.
    if (region.line == region.end_line) {
      fmt::format_to(sink, ",col={},endColumn={}", region.column, region.end_column);
    }
    place += fmt::format(":{}:{}", region.line, region.column);
  } else if (const std::string names = PlaceByName(finding); !names.empty()) {
    place += ": " + names;
  }
  fmt::format_to(sink, "::{}\n",
                 Escaped(place + ": " + MessageWithHelp(finding), kSpecialInMessage));
}

std::string EndGithub(const RunSummary& summary) {
  std::string out;
  for (const std::string& failure : summary.failures) {
    out += fmt::format("::error title=graphdef-ls::{}\n", Escaped(failure, kSpecialInMessage));
  }
  return out;
}

}  // namespace

const Format kGithubFormat{.name = Name, .append = AppendGithub, .end = EndGithub};

}  // namespace graphdef::lint
