// TOML and JSON as one plain tree, so that the settings are read by one piece of code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/config/settings.h"

namespace graphdef {

// What lies deeper is left out of the tree.
inline constexpr int kDeepestSetting = 8;

struct ConfigValue {
  enum class Type : uint8_t { kOther, kString, kBool, kArray, kTable };

  Type type = Type::kOther;
  std::string key;  // in the table that holds it
  std::string text;
  bool flag = false;
  std::vector<ConfigValue> children;
  ConfigProblem place;  // of the key, or of an array's element; without a message

  ConfigProblem Problem(std::string message) const;
};

// Each adds a problem and returns nothing if the syntax is wrong.
std::optional<ConfigValue> ParseToml(std::string_view text, const std::string& path,
                                     std::vector<ConfigProblem>& problems);
// Leaves out nulls and empty strings, which editors send for a setting that is not set.
std::optional<ConfigValue> ParseJson(std::string_view text, std::vector<ConfigProblem>& problems);

}  // namespace graphdef
