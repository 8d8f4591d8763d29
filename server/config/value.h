// TOML and JSON as one plain tree, so that the settings are read by one piece of code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/config/settings.h"

namespace graphdef {

// Values nested deeper than this are left out of the ConfigValue tree.
inline constexpr int kDeepestSetting = 8;

struct ConfigValue {
  enum class Type : uint8_t { kOther, kString, kBool, kArray, kTable };

  Type type = Type::kOther;
  std::string key;  // this value's key in its parent table
  std::string text;
  bool flag = false;
  std::vector<ConfigValue> children;
  ConfigProblem place;  // the location of the key or array element; `message` is empty

  ConfigProblem Problem(std::string message) const;
};

// On a syntax error, each parser appends to `problems` and returns nullopt.
std::optional<ConfigValue> ParseToml(std::string_view text, const std::string& path,
                                     std::vector<ConfigProblem>& problems);
// Leaves out nulls and empty strings, which editors send for a setting that is not set.
std::optional<ConfigValue> ParseJson(std::string_view text, std::vector<ConfigProblem>& problems);

}  // namespace graphdef
