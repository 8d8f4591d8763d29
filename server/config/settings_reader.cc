#include "server/config/settings_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/rules/rule.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

using Type = ConfigValue::Type;

struct Switch {
  std::string_view key;
  std::optional<bool> Settings::*member;
};

constexpr Switch kSwitches[] = {
    {"builtin-ops", &Settings::builtin_ops},
    {"soft-placement", &Settings::soft_placement},
    {"ignore-colocation", &Settings::ignore_colocation},
    {"ignore-user-placement", &Settings::ignore_user_placement},
    {"deny-warnings", &Settings::deny_warnings},
    {"verify-data", &Settings::verify_data},
};

constexpr std::string_view kOtherKeys[] = {"kind",      "dialect", "ops",      "weights",
                                           "external",  "fetch",   "severity", "tags",
                                           "signature", "target",  "device"};

}  // namespace

bool IsSettingKey(std::string_view key) {
  return std::ranges::count(kSwitches, key, &Switch::key) + std::ranges::count(kOtherKeys, key) > 0;
}

bool SettingsReader::Read(const ConfigValue& value, Settings& settings) {
  const std::string& key = value.key;
  for (const Switch& entry : kSwitches) {
    if (key != entry.key) continue;
    if (value.type == Type::kBool) {
      settings.*entry.member = value.flag;
    } else {
      problems.push_back(value.Problem(fmt::format("{} must be true or false", key)));
    }
    return true;
  }
  if (key == "kind" || key == "dialect" || key == "device") {
    const std::optional<std::string> name = String(value);
    if (!name) return true;
    const std::string mistake = key == "kind"      ? settings.SetKind(*name)
                                : key == "dialect" ? settings.SetDialect(*name)
                                                   : settings.SetDevice(*name);
    if (!mistake.empty()) problems.push_back(value.Problem(mistake));
  } else if (key == "target") {
    for (const ConfigValue* item : Strings(value))
      settings.targets.push_back({item->text, File(*item)});
  } else if (key == "ops") {
    for (const ConfigValue* item : Strings(value)) settings.ops.push_back(File(*item));
  } else if (key == "weights") {
    if (String(value)) settings.weights = File(value);
  } else if (key == "external") {
    for (const ConfigValue* item : Strings(value)) settings.externals.push_back(item->text);
  } else if (key == "fetch") {
    for (const ConfigValue* item : Strings(value)) settings.fetches.push_back(item->text);
  } else if (key == "tags") {
    std::set<std::string> tags;
    for (const ConfigValue* item : Strings(value)) tags.insert(item->text);
    if (!tags.empty()) settings.tags = std::move(tags);
  } else if (key == "signature") {
    settings.signature = String(value);
  } else if (key == "severity") {
    ReadSeverities(value, settings);
  } else {
    return false;
  }
  return true;
}

void SettingsReader::RefuseKey(const ConfigValue& value, std::span<const std::string_view> others,
                               bool with_settings) {
  Speller speller(value.key);
  for (const std::string_view key : others) speller.Consider(key);
  if (with_settings) {
    for (const Switch& entry : kSwitches) speller.Consider(entry.key);
    for (const std::string_view key : kOtherKeys) speller.Consider(key);
  }
  problems.push_back(value.Problem(
      fmt::format("there is no key {} here{}", Quoted(value.key), DidYouMean(speller.best()))));
}

std::optional<std::string> SettingsReader::String(const ConfigValue& value) {
  if (value.type == Type::kString) return value.text;
  problems.push_back(value.Problem(fmt::format("{} must be a string", Printable(value.key))));
  return std::nullopt;
}

std::vector<const ConfigValue*> SettingsReader::Strings(const ConfigValue& value) {
  std::vector<const ConfigValue*> strings;
  for (const ConfigValue& item :
       value.type == Type::kArray ? std::span(value.children) : std::span(&value, 1)) {
    if (item.type == Type::kString) {
      strings.push_back(&item);
    } else {
      problems.push_back(item.Problem(fmt::format("{} must be a list of strings", value.key)));
    }
  }
  return strings;
}

bool SettingsReader::ReadSeverity(const ConfigValue& value, std::optional<Severity>& severity) {
  severity = SeverityFromName(value.text);
  if (severity || value.text == "off") return true;
  problems.push_back(value.Problem(fmt::format(
      R"({} must be "error", "warning", "info", "hint" or "off")", Printable(value.key))));
  return false;
}

void SettingsReader::ReadSeverities(const ConfigValue& table, Settings& settings) {
  // Lua clients such as Neovim send an empty table as an empty array.
  if (table.type == Type::kArray && table.children.empty()) return;
  if (table.type != Type::kTable) {
    problems.push_back(table.Problem("severity must be a table from rule codes to severities"));
    return;
  }
  for (const ConfigValue& entry : table.children) {
    if (!any_code && FindRule(entry.key) == nullptr &&
        std::find(custom_codes.begin(), custom_codes.end(), entry.key) == custom_codes.end()) {
      problems.push_back(entry.Problem(NoSuchRule(entry.key)));
    } else if (std::optional<Severity> severity; ReadSeverity(entry, severity)) {
      settings.severities[entry.key] = severity;
    }
  }
}

NamedFile SettingsReader::File(const ConfigValue& value) const {
  return {(std::filesystem::path(folder) / value.text).string(), value.place};
}

}  // namespace graphdef
