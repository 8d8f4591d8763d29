// The only file that includes toml++, which is slow to compile.
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "core/text/quote.h"
#include "server/config/value.h"

namespace graphdef {
namespace {

// toml++ recurses once for each part of a dotted key, and sets no limit on them.
constexpr int kMaxDots = 10'000;

ConfigProblem PlaceOf(const toml::source_region& region, const std::string& path) {
  return {.path = path, .line = region.begin.line, .column = region.begin.column};
}

ConfigValue Convert(const toml::node& node, const std::string& path, int depth) {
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
    for (const toml::node& item : *array) value.children.push_back(Convert(item, path, depth + 1));
  } else if (const auto* table = node.as_table()) {
    value.type = ConfigValue::Type::kTable;
    for (const auto& [key, item] : *table) {
      ConfigValue& child = value.children.emplace_back(Convert(item, path, depth + 1));
      child.key = key.str();
      child.place = PlaceOf(key.source(), path);
    }
  }
  return value;
}

}  // namespace

std::optional<ConfigValue> ParseToml(std::string_view text, const std::string& path,
                                     std::vector<ConfigProblem>& problems) {
  if (std::count(text.begin(), text.end(), '.') > kMaxDots) {
    problems.push_back({.path = path, .message = "it has more than the limit of 10,000 dots"});
    return std::nullopt;
  }
  try {
    return Convert(toml::parse(text), path, 0);
  } catch (const toml::parse_error& error) {
    problems.push_back(PlaceOf(error.source(), path));
    problems.back().message = Printable(error.description());
    return std::nullopt;
  }
}

}  // namespace graphdef
