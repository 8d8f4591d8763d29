// Reads settings from a ConfigValue, and records each error with its location.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/config/settings.h"
#include "server/config/value.h"

namespace graphdef {

bool IsSettingKey(std::string_view key);

struct SettingsReader {
  std::string folder;  // the base folder for relative paths
  std::vector<ConfigProblem>& problems;
  std::vector<std::string> custom_codes;
  // Accept any rule code, for callers that cannot know the config file's custom rules.
  bool any_code = false;

  // Stores `value` in `settings`. Returns false if its key is not a known setting.
  bool Read(const ConfigValue& value, Settings& settings);
  // Reports the key of `value` as unknown, and suggests a similar one from `others` and, if
  // `with_settings` is set, from the keys of Settings.
  void RefuseKey(const ConfigValue& value, std::span<const std::string_view> others,
                 bool with_settings = true);

  std::optional<std::string> String(const ConfigValue& value);
  // Accepts a list of strings, or a single string.
  std::vector<const ConfigValue*> Strings(const ConfigValue& value);
  // Parses a severity name, where "off" gives nullopt. For an invalid name, records a problem and
  // returns false.
  bool ReadSeverity(const ConfigValue& value, std::optional<Severity>& severity);

 private:
  void ReadSeverities(const ConfigValue& table, Settings& settings);
  NamedFile File(const ConfigValue& value) const;
};

}  // namespace graphdef
