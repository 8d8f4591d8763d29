// Findings as one JSON array, with an object on each line.
#include <fmt/format.h>

#include <iterator>
#include <nlohmann/json.hpp>

#include "server/cli/inspection.h"
#include "server/cli/lint/format.h"
#include "server/cli/output.h"

namespace graphdef::lint {
namespace {

std::string StringOrNull(const std::optional<std::string>& text) {
  return text ? JsonString(*text) : "null";
}

void AppendRegion(const Region& region, std::string& out) {
  fmt::format_to(std::back_inserter(out),
                 R"("line": {}, "column": {}, "end_line": {}, "end_column": {})", region.line,
                 region.column, region.end_line, region.end_column);
}

void AppendJson(const LintedFile& file, const Finding& finding, std::string& out) {
  out.append("\n{\"path\": ").append(file.shown_name).append(", ");
  AppendRegion(file.RegionOf(finding.span), out);
  fmt::format_to(std::back_inserter(out),
                 R"(, "severity": "{}", "code": "{}", "node": {}, "function": {}, "message": {})"
                 R"(, "binary": {}, "related": [)",
                 SeverityName(finding.severity), finding.code, StringOrNull(finding.node),
                 StringOrNull(finding.function), JsonString(finding.message), file.origin.binary);
  for (const Note& note : finding.notes) {
    out += &note == finding.notes.data() ? "{" : ", {";
    AppendRegion(file.RegionOf(note.span), out);
    out.append(", \"message\": ").append(JsonString(note.message)).append("}");
  }
  out.append("], \"help\": ").append(finding.help().empty() ? "null" : JsonString(finding.help()));
  if (const std::optional<SourceLine> source = file.sources.Of(finding)) {
    out.append(", \"source\": ")
        .append(ToJson(source).dump(-1, ' ', true, OrderedJson::error_handler_t::replace));
  }
  out += '}';
}

}  // namespace

const Format kJsonFormat{
    .name = [](const std::string& path) { return JsonString(path); },
    .begin = [] { return std::string("["); },
    .append = AppendJson,
    .separator = ",",
    .end = [](const RunSummary&) { return std::string("]\n"); },
};

}  // namespace graphdef::lint
