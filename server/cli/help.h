// The list of all subcommands (verbs), and their `--help` texts.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/cli/command.h"

namespace graphdef::help {

inline constexpr std::string_view kProgramSummary =
    "Language server and linter for TensorFlow graphs in protobuf text format";
inline constexpr std::string_view kExitStatusHelp =
    "0 if there are no errors, 1 if there are (or --check would change a file), and 2 for bad "
    "usage or a file that cannot be read.";

const std::deque<Verb>& AllVerbs();
const Verb* FindVerb(std::string_view name);

struct MenuEntry {
  std::string_view word;
  std::string_view summary;
};
// Returns the subcommands of `group`, sorted, or the top-level commands if `group` is empty.
// Returns an empty list for an unknown group.
std::vector<MenuEntry> Menu(std::string_view group);

std::string Synopsis(const Verb& verb);         // such as "lint [OPTIONS] PATH..."
std::string Label(const Parameter& parameter);  // such as "-o, --output FILE"
std::string Description(const Parameter& parameter);

std::string GroupHelp(std::string_view group);
std::string VerbHelp(const Verb& verb);

// Breaks long lines at spaces. Each line after the first starts with `indent` spaces.
std::string Wrapped(std::string_view text, size_t indent = 0);

}  // namespace graphdef::help
