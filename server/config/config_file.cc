#include "server/config/config_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/query/pattern.h"
#include "core/query/search.h"
#include "core/rules/rule.h"
#include "core/text/quote.h"
#include "server/config/glob.h"
#include "server/config/settings_reader.h"
#include "server/config/value.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;
using Type = ConfigValue::Type;

constexpr std::string_view kTopKeys[] = {"exclude", "override", "rule"};
constexpr std::string_view kOverrideKeys[] = {"files"};
constexpr std::string_view kRuleKeys[] = {"code", "pattern", "message", "severity"};

const ConfigValue* Find(const ConfigValue& table, std::string_view key) {
  for (const ConfigValue& value : table.children) {
    if (value.key == key) return &value;
  }
  return nullptr;
}

std::span<const ConfigValue> Tables(const ConfigValue& root, std::string_view key,
                                    SettingsReader& reader) {
  const ConfigValue* list = Find(root, key);
  if (list == nullptr) return {};
  if (list->type == Type::kArray &&
      std::all_of(list->children.begin(), list->children.end(),
                  [](const ConfigValue& item) { return item.type == Type::kTable; })) {
    return list->children;
  }
  reader.problems.push_back(list->Problem(fmt::format("write each {0} as [[{0}]]", key)));
  return {};
}

std::vector<std::string> Globs(const ConfigValue& value, SettingsReader& reader) {
  std::vector<std::string> globs;
  for (const ConfigValue* item : reader.Strings(value)) {
    if (item->text.starts_with('!') || item->text.starts_with("../")) {
      reader.problems.push_back(item->Problem(R"(a pattern cannot start with "!" or "../")"));
    } else {
      globs.push_back(item->text);
    }
  }
  return globs;
}

// Returns the string value of `key` in a [[rule]] table. If it is missing or not a string, records
// a problem and returns null.
const ConfigValue* RuleString(const ConfigValue& table, std::string_view key,
                              SettingsReader& reader) {
  const ConfigValue* value = Find(table, key);
  if (value != nullptr) return reader.String(*value) ? value : nullptr;
  reader.problems.push_back(table.Problem(fmt::format("a [[rule]] needs a {}", key)));
  return nullptr;
}

bool AdmitCode(const ConfigValue& code, SettingsReader& reader) {
  std::vector<std::string>& codes = reader.custom_codes;
  if (code.text.empty() ||
      code.text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    reader.problems.push_back(
        code.Problem("a rule code must consist of lowercase letters, digits and dashes"));
    return false;
  }
  if (FindRule(code.text) != nullptr ||
      std::find(codes.begin(), codes.end(), code.text) != codes.end()) {
    reader.problems.push_back(
        code.Problem(fmt::format("the code {} is taken by another rule", Quoted(code.text))));
    return false;
  }
  codes.push_back(code.text);
  return true;
}

void ReadRule(const ConfigValue& table, SettingsReader& reader, ConfigFile& file) {
  for (const ConfigValue& value : table.children) {
    if (std::find(std::begin(kRuleKeys), std::end(kRuleKeys), value.key) == std::end(kRuleKeys)) {
      reader.RefuseKey(value, kRuleKeys, /*with_settings=*/false);
    }
  }
  const ConfigValue* code = RuleString(table, "code", reader);
  const ConfigValue* pattern = RuleString(table, "pattern", reader);
  const ConfigValue* message = RuleString(table, "message", reader);
  if (code == nullptr || !AdmitCode(*code, reader) || pattern == nullptr || message == nullptr) {
    return;
  }
  std::optional<Severity> severity = Severity::kWarning;
  const ConfigValue* level = Find(table, "severity");
  if (level != nullptr && !reader.ReadSeverity(*level, severity)) return;
  try {
    constexpr size_t kLongestMessage = 1000;
    file.rules.push_back({.code = code->text,
                          .message = Printable(message->text, kLongestMessage),
                          .severity = severity.value_or(Severity::kWarning),
                          .find = [parsed = Pattern(pattern->text)](const Scope& scope) {
                            return MatchingNodes(parsed, scope);
                          }});
    if (!severity) file.settings.severities[code->text] = std::nullopt;
  } catch (const PatternError& error) {
    reader.problems.push_back(pattern->Problem(
        fmt::format("at character {} of the pattern: {}", error.span.begin + 1, error.reason)));
  }
}

ConfigFile::Override ReadOverride(const ConfigValue& table, SettingsReader& reader) {
  ConfigFile::Override result;
  if (Find(table, "files") == nullptr) {
    reader.problems.push_back(table.Problem("an [[override]] needs a list of files"));
  }
  for (const ConfigValue& value : table.children) {
    if (value.key == "files") {
      result.files = Globs(value, reader);
    } else if (!reader.Read(value, result.settings)) {
      reader.RefuseKey(value, kOverrideKeys);
    }
  }
  return result;
}

bool AnyMatches(const std::vector<std::string>& globs, const std::string& config_path,
                const std::string& path) {
  if (globs.empty()) return false;
  const std::string relative =
      fs::path(path).lexically_relative(fs::path(config_path).parent_path()).string();
  if (relative == ".." || relative.starts_with("../")) return false;
  return std::any_of(globs.begin(), globs.end(),
                     [&](const std::string& glob) { return GlobMatches(glob, relative); });
}

}  // namespace

bool ConfigFile::Excludes(const std::string& graph_path) const {
  return AnyMatches(excluded, path, graph_path);
}

Settings ConfigFile::SettingsFor(const std::string& graph_path) const {
  Settings result = settings;
  for (const Override& entry : overrides) {
    if (AnyMatches(entry.files, path, graph_path)) result.Overlay(entry.settings);
  }
  return result;
}

ConfigFile ParseConfigFile(std::string_view text, const std::string& path) {
  ConfigFile file{.path = path};
  const std::optional<ConfigValue> root = ParseToml(text, path, file.problems);
  if (!root) return file;

  SettingsReader reader{.folder = fs::path(path).parent_path().string(), .problems = file.problems};
  // Read the custom rules first, because severity tables may refer to their codes.
  for (const ConfigValue& table : Tables(*root, "rule", reader)) ReadRule(table, reader, file);
  for (const ConfigValue& table : Tables(*root, "override", reader)) {
    file.overrides.push_back(ReadOverride(table, reader));
  }
  for (const ConfigValue& value : root->children) {
    if (value.key == "exclude") {
      file.excluded = Globs(value, reader);
    } else if (value.key != "rule" && value.key != "override" &&
               !reader.Read(value, file.settings)) {
      reader.RefuseKey(value, kTopKeys);
    }
  }
  std::stable_sort(file.problems.begin(), file.problems.end(),
                   [](const auto& a, const auto& b) { return a.line < b.line; });
  return file;
}

}  // namespace graphdef
