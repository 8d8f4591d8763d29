// The list of all verbs, and the texts of `--help`.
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
// The words that may follow `group`, or the program's name if it is empty. Sorted; empty if there
// is no such group.
std::vector<MenuEntry> Menu(std::string_view group);

std::string Synopsis(const Verb& verb);         // lint [OPTIONS] PATH...
std::string Label(const Parameter& parameter);  // -o, --output FILE
std::string Description(const Parameter& parameter);

std::string GroupHelp(std::string_view group);
std::string VerbHelp(const Verb& verb);

// Breaks long lines at spaces. Each line after the first starts with `indent` spaces.
std::string Wrapped(std::string_view text, size_t indent = 0);

}  // namespace graphdef::help
