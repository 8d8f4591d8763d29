// The only file that includes toml++, which is slow to compile.
#define TOML_ENABLE_FORMATTERS 0
#include <re2/re2.h>
#include <toml++/toml.h>

#include <algorithm>

#include "core/text/quote.h"
#include "server/config/value.h"

namespace graphdef {
namespace {

// Returns whether `text` may have a dotted key long enough to overflow the stack: toml++ recurses
// once for each part of a key, without a limit.
bool HasEndlessKey(std::string_view text) {
  constexpr int kHarmlessDots = 10'000;
  constexpr const char* kManyParts =
      R"((?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){32})";
  return std::count(text.begin(), text.end(), '.') > kHarmlessDots &&
         RE2::PartialMatch(re2::StringPiece(text.data(), text.size()),
                           RE2(kManyParts, RE2::Latin1));
}

ConfigProblem PlaceOf(const toml::source_region& region, const std::string& path) {
  return {.path = path, .line = region.begin.line, .column = region.begin.column};
}

ConfigValue FromToml(const toml::node& node, const std::string& path, int depth) {
  ConfigValue value{.place = PlaceOf(node.source(), path)};
  if (depth > kDeepestSetting) return value;
  if (const auto* text = node.as_string()) {
    value.type = ConfigValue::Type::kString;
    value.text = text->get();
  } else if (const auto* flag = node.as_boolean()) {
    value.type = ConfigValue::Type::kBool;
    value.flag = flag->get();
  } else if (const auto* array = node.as_array()) {
    value.type = ConfigValue::Type::kArray;
    for (const toml::node& item : *array) value.children.push_back(FromToml(item, path, depth + 1));
  } else if (const auto* table = node.as_table()) {
    value.type = ConfigValue::Type::kTable;
    for (const auto& [key, item] : *table) {
      ConfigValue& child = value.children.emplace_back(FromToml(item, path, depth + 1));
      child.key = key.str();
      child.place = PlaceOf(key.source(), path);
    }
  }
  return value;
}

}  // namespace

std::optional<ConfigValue> ParseToml(std::string_view text, const std::string& path,
                                     std::vector<ConfigProblem>& problems) {
  if (HasEndlessKey(text)) {
    problems.push_back({.path = path, .message = "a dotted key has more than 32 parts"});
    return std::nullopt;
  }
  try {
    return FromToml(toml::parse(text), path, 0);
  } catch (const toml::parse_error& error) {
    problems.push_back(PlaceOf(error.source(), path));
    problems.back().message = Printable(error.description());
    return std::nullopt;
  }
}

}  // namespace graphdef
