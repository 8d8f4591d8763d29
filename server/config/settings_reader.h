// Reading settings out of a ConfigValue, and noting each mistake where it is.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/config/settings.h"
#include "server/config/value.h"

namespace graphdef {

struct SettingsReader {
  std::string folder;  // which relative paths count from
  std::vector<ConfigProblem>& problems;
  std::vector<std::string> custom_codes;
  bool any_code = false;  // the caller cannot know the codes of a config file's own rules

  // Returns false if the key of `value` is no setting.
  bool Read(const ConfigValue& value, Settings& settings);
  // `others` are the keys that its table may have beside those of the settings.
  void RefuseKey(const ConfigValue& value, std::span<const std::string_view> others,
                 bool with_settings = true);

  std::optional<std::string> String(const ConfigValue& value);
  std::vector<const ConfigValue*> Strings(const ConfigValue& value);  // one alone will do
  // Returns false for a mistake. `severity` is absent for "off".
  bool ReadSeverity(const ConfigValue& value, std::optional<Severity>& severity);

 private:
  void ReadSeverities(const ConfigValue& table, Settings& settings);
  NamedFile File(const ConfigValue& value) const;
};

}  // namespace graphdef
