// One layer of settings: a table of graphdef-ls.toml, an editor's settings, or the command line.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/rules/options.h"

namespace graphdef {

// A mistake in the settings, or a file that they name and that cannot be used.
struct ConfigProblem {
  std::string path;     // of the config file; empty for an editor's settings or the command line
  uint32_t line = 0;    // from 1; 0 if there is none
  uint32_t column = 0;  // from 1, in characters
  std::string message;

  bool operator==(const ConfigProblem&) const = default;
};
std::string ToString(const ConfigProblem& problem);  // PATH:LINE:COLUMN: MESSAGE

std::string NoSuchRule(std::string_view code);  // the message, with a suggestion

// A file that a setting names.
struct NamedFile {
  std::string path;
  ConfigProblem named_at;        // without a message
  bool on_command_line = false;  // where it may be a pipe
};

// What is absent is left to the layers below, and lists add to theirs.
struct Settings {
  std::optional<std::optional<FileKind>> kind;    // the inner one is absent for "auto"
  std::optional<std::optional<Dialect>> dialect;  // likewise
  std::vector<NamedFile> ops;
  std::optional<bool> builtin_ops;
  std::optional<NamedFile> weights;
  std::vector<std::string> externals;
  std::vector<std::string> fetches;
  std::optional<bool> soft_placement;
  std::optional<bool> ignore_colocation;
  std::optional<bool> ignore_user_placement;
  std::optional<bool> deny_warnings;
  std::map<std::string, std::optional<Severity>, std::less<>> severities;  // absent: off

  // Each returns what is wrong with the name, or nothing.
  std::string SetKind(std::string_view name);
  std::string SetDialect(std::string_view name);

  void Overlay(const Settings& above);
};

// Reads a JSON object with the keys of graphdef-ls.toml: kind, dialect, ops, builtin-ops, weights,
// external, fetch, soft-placement, ignore-colocation, ignore-user-placement, deny-warnings and
// severity. Other keys, nulls and empty strings are skipped. Paths count from `folder`.
Settings SettingsFromJson(std::string_view json, const std::string& folder,
                          std::vector<ConfigProblem>& problems);

}  // namespace graphdef
