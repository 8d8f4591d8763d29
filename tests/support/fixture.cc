#include "tests/support/fixture.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <fstream>
#include <sstream>

namespace graphdef::testing {
namespace {

std::string ScalarText(const std::string& item) {
  if (item.starts_with("DT_")) return "type: " + item;
  if (item.starts_with('"')) return "s: " + item;
  if (item.starts_with('$')) return "placeholder: \"" + item.substr(1) + '"';
  if (item == "true" || item == "false") return "b: " + item;
  return (item.find('.') != std::string::npos ? "f: " : "i: ") + item;
}

// Consumes one shorthand value from `rest`, and returns it as the text of an AttrValue.
std::string TakeValue(re2::StringPiece& rest) {
  static const RE2 kScalar(R"(("[^"]*"|\$?[\w.-]+))");
  static const RE2 kComma(", *");
  std::string item;
  if (rest[0] == '{') {
    size_t end = 0;
    for (int depth = 0; (depth += (rest[end] == '{') - (rest[end] == '}')) > 0;) ++end;
    item.assign(rest.data(), end + 1);
    rest.remove_prefix(end + 1);
    return item;
  }
  if (rest[0] != '[')
    return RE2::Consume(&rest, kScalar, &item) ? "{ " + ScalarText(item) + " }" : "{ }";
  std::string list = "{ list { ";
  for (rest.remove_prefix(1); RE2::Consume(&rest, kScalar, &item); RE2::Consume(&rest, kComma)) {
    list += ScalarText(item) + ' ';
  }
  rest.remove_prefix(1);
  return list + "} }";
}

}  // namespace

std::filesystem::path SourcePath(std::string_view relative) {
  return std::filesystem::path(GRAPHDEF_SOURCE_DIR) / relative;
}

std::string ReadSource(std::string_view relative) {
  std::ifstream file;
  file.exceptions(std::ios::failbit);
  file.open(SourcePath(relative), std::ios::binary);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string Expand(std::string_view text) {
  static const RE2 kShorthand(R"((?s)(.*?)@(\w+)=)", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  std::string out;
  std::string before;
  std::string key;
  while (RE2::Consume(&rest, kShorthand, &before, &key)) {
    out += fmt::format("{}attr {{ key: \"{}\" value {} }}", before, key, TakeValue(rest));
  }
  return out.append(rest.data(), rest.size());
}

Marked WithCursor(std::string_view text) {
  std::string expanded = Expand(text);
  const size_t cursor = expanded.find("$0");
  expanded.erase(cursor, 2);  // throws if the text has no `$0`
  return {std::move(expanded), static_cast<Offset>(cursor)};
}

std::string Findings(Analysis& analysis) {
  analysis.RunPendingPasses();
  std::string out;
  for (const Finding& finding : analysis.Diagnose().findings) {
    out += fmt::format("{} {} «{}»: {}\n", SeverityName(finding.severity), finding.code,
                       analysis.document().Text(finding.span), finding.message);
  }
  return out;
}

std::string Findings(std::string_view text, Options options) {
  Analysis analysis(Expand(text), std::move(options));
  return Findings(analysis);
}

}  // namespace graphdef::testing
