// How commands describe themselves. Each file server/cli/commands/NAME.cc defines
// `extern const Command commands::kName`, and the build lists them.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFindings = 1;  // errors were found, or `--check` would change a file
inline constexpr int kExitFailure = 2;   // bad usage, or a file that cannot be read

// What the user typed, by parameter name: "FILE", "--format", or "--output" for "-o,--output".
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  bool Has(std::string_view name) const;
  // The last value given. For a Choice that was not given, its first choice; otherwise empty.
  std::string Value(std::string_view name) const;
  const std::vector<std::string>& Values(std::string_view name) const;
  // Throws InputError unless the value is a whole number, zero or more.
  std::optional<int64_t> Count(std::string_view name) const;
};

struct Parameter {
  enum class Kind : uint8_t { kPositional, kFlag, kOption };

  Kind kind = Kind::kFlag;
  std::string_view names;  // "FILE", "--check" or "-o,--output"
  std::string_view value_name;
  std::string_view help;
  std::vector<std::string_view> choices;
  std::string_view fallback;  // the value when none is given
  bool required = false;
  bool repeated = false;
  bool comma_separated = false;
  bool common = false;  // added by Verb::ReadsGraphs

  std::string_view name() const { return names.substr(names.rfind(',') + 1); }
};

// One thing that the program can be asked to do. Pass it string literals: it keeps views.
struct Verb {
  // Returns the exit status. An InputError is printed, and the status is kExitFailure.
  using Run = int (*)(const Arguments& arguments);

  std::string_view name;     // "lint", or "inspect summary"
  std::string_view summary;  // one line, without a full stop
  Run run = nullptr;
  std::string_view details;
  std::vector<std::string_view> examples;
  std::vector<Parameter> parameters;

  Verb& Details(std::string_view paragraphs);
  Verb& Example(std::string_view command_line);  // without the leading "graphdef-ls "

  Verb& Positional(std::string_view value_name, std::string_view help);
  Verb& OptionalPositional(std::string_view value_name, std::string_view help);
  Verb& Positionals(std::string_view value_name, std::string_view help);  // one or more
  Verb& Flag(std::string_view names, std::string_view help);
  Verb& Option(std::string_view names, std::string_view value_name, std::string_view help);
  Verb& RepeatedOption(std::string_view names, std::string_view value_name, std::string_view help);
  // Repeated, and split at commas: `--inputs a:0,b`.
  Verb& ListOption(std::string_view names, std::string_view value_name, std::string_view help);
  // The first choice is the default.
  Verb& Choice(std::string_view names, std::vector<std::string_view> choices,
               std::string_view help);
  Verb& Required();  // the option added last

  // Adds --config, --no-config and --stdin-filename.
  Verb& FindsConfig();
  // Adds those, and the other options that OpenInput reads, such as --kind and --ops.
  Verb& ReadsGraphs();
};

struct Verbs {
  std::deque<Verb> all;

  // A name of two words goes under the group `inspect` or `edit`.
  Verb& Add(std::string_view name, std::string_view summary, Verb::Run run);
};

// A file may add any number of verbs:
//
//   extern const Command kInspectTensors{[](Verbs& verbs) {
//     verbs.Add("inspect tensors", "Print the dtype and shape of every tensor", PrintTensors)
//         .Positional("FILE", "The graph, or - for stdin")
//         .Choice("--format", {"text", "json"}, "How to print the answer")
//         .ReadsGraphs();
//   }};
struct Command {
  void (*declare)(Verbs& verbs) = nullptr;
};

std::span<const Command* const> AllCommands();  // sorted by file name

}  // namespace graphdef
