// One layer of settings: a table of graphdef-ls.toml, an editor's settings, or the command line.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/rules/options.h"

namespace graphdef {

// An error in the settings, or a failure to load a file that they name.
struct ConfigProblem {
  std::string path;     // of the config file; empty for an editor's settings or the command line
  uint32_t line = 0;    // from 1; 0 if there is none
  uint32_t column = 0;  // from 1, in characters
  std::string message;

  bool operator==(const ConfigProblem&) const = default;
};
std::string ToString(const ConfigProblem& problem);  // PATH:LINE:COLUMN: MESSAGE

// Returns the error message for an unknown rule code, with a spelling suggestion.
std::string NoSuchRule(std::string_view code);

// A file that a setting names.
struct NamedFile {
  std::string path;
  ConfigProblem named_at;  // the location of the setting that names the file; `message` is empty
  bool on_command_line = false;  // only a file named on the command line may be a pipe
};

// The name of a built-in target, or else the path of an exported one.
struct TargetSetting {
  std::string name;
  NamedFile file;  // `name` read as a path
};

// One layer of settings. An unset field inherits its value from the layers below, and a list is
// appended to theirs.
struct Settings {
  std::optional<std::optional<FileKind>> kind;    // the inner optional is empty for "auto"
  std::optional<std::optional<Dialect>> dialect;  // the inner optional is empty for "auto"
  std::vector<TargetSetting> targets;  // if there are any, they replace those of the layers below
  std::optional<DeviceType> device;
  std::vector<NamedFile> ops;
  std::optional<bool> builtin_ops;
  std::optional<NamedFile> weights;
  std::vector<std::string> externals;
  std::vector<std::string> fetches;
  std::optional<bool> soft_placement;
  std::optional<bool> ignore_colocation;
  std::optional<bool> ignore_user_placement;
  std::optional<bool> deny_warnings;
  std::optional<std::set<std::string>> tags;  // unlike the lists, this replaces the layers below
  std::optional<std::string> signature;
  std::optional<bool> verify_data;
  // By rule code; nullopt turns the rule off.
  std::map<std::string, std::optional<Severity>, std::less<>> severities;

  // Each setter returns an error message if `name` is invalid, or "" on success.
  std::string SetKind(std::string_view name);
  std::string SetDialect(std::string_view name);
  std::string SetDevice(std::string_view name);

  void Overlay(const Settings& above);
};

// Reads a JSON object with the keys of graphdef-ls.toml: kind, dialect, target, device, ops,
// builtin-ops, weights, external, fetch, soft-placement, ignore-colocation, ignore-user-placement,
// deny-warnings, tags, signature, verify-data and severity. Other keys, nulls and empty strings are
// skipped. Paths are relative to `folder`.
Settings SettingsFromJson(std::string_view json, const std::string& folder,
                          std::vector<ConfigProblem>& problems);

}  // namespace graphdef
