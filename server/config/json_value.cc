#include <nlohmann/json.hpp>

#include "server/config/value.h"

namespace graphdef {
namespace {

bool IsUnset(const nlohmann::json& json) {
  return json.is_null() || (json.is_string() && json.get_ref<const std::string&>().empty());
}

ConfigValue FromJson(const nlohmann::json& json, int depth) {
  ConfigValue value;
  if (json.is_string()) {
    value.type = ConfigValue::Type::kString;
    value.text = json.get_ref<const std::string&>();
  } else if (json.is_boolean()) {
    value.type = ConfigValue::Type::kBool;
    value.flag = json.get<bool>();
  } else if (json.is_structured() && depth < kDeepestSetting) {
    value.type = json.is_array() ? ConfigValue::Type::kArray : ConfigValue::Type::kTable;
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (IsUnset(*item)) continue;
      value.children.push_back(FromJson(*item, depth + 1));
      if (json.is_object()) value.children.back().key = item.key();
    }
  }
  return value;
}

}  // namespace

std::optional<ConfigValue> ParseJson(std::string_view text, std::vector<ConfigProblem>& problems) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_discarded()) return FromJson(json, 0);
  problems.push_back({.message = "the settings are not JSON"});
  return std::nullopt;
}

}  // namespace graphdef
