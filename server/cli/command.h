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
  // Returns the last value given for the parameter. If none was given, returns the first choice of
  // a Choice parameter, and "" for any other.
  std::string Value(std::string_view name) const;
  // Like Value(), but returns nullopt if the parameter has no value.
  std::optional<std::string> Optional(std::string_view name) const;
  const std::vector<std::string>& Values(std::string_view name) const;
  // Returns the parameter's value as a number, or nullopt if it was not given. Throws InputError
  // unless the value is a non-negative integer.
  std::optional<int64_t> Count(std::string_view name) const;
};

struct Parameter {
  enum class Kind : uint8_t { kPositional, kFlag, kOption };

  Kind kind = Kind::kFlag;
  std::string_view names;  // "FILE", "--check" or "-o,--output"
  std::string_view value_name;
  std::string_view help;
  std::vector<std::string_view> choices;
  std::string_view fallback;  // the default value
  bool required = false;
  bool repeated = false;
  bool comma_separated = false;
  bool common = false;  // true for the shared options that Verb::ReadsGraphs adds

  std::string_view name() const { return names.substr(names.rfind(',') + 1); }
};

// A subcommand, such as `lint`, with its parameters and help. Pass string literals to its methods,
// because it stores string_views.
struct Verb {
  // Runs the subcommand and returns the exit status. If it throws InputError, the message is
  // printed and the status is kExitFailure.
  using Run = std::function<int(const Arguments& arguments)>;

  std::string_view name;     // "lint", or "inspect summary"
  std::string_view summary;  // one line, without a full stop
  Run run;
  std::vector<std::string> old_names;  // these keep working, but are not listed
  std::string_view details;
  std::vector<std::string_view> examples;
  std::vector<Parameter> parameters;

  Verb& Details(std::string_view paragraphs);
  Verb& Example(std::string_view command_line);  // without the leading "graphdef-ls "

  Verb& Positional(std::string_view value_name, std::string_view help);
  Verb& OptionalPositional(std::string_view value_name, std::string_view help);
  // Takes one or more values.
  Verb& Positionals(std::string_view value_name, std::string_view help);
  Verb& Flag(std::string_view names, std::string_view help);
  Verb& Option(std::string_view names, std::string_view value_name, std::string_view help);
  Verb& RepeatedOption(std::string_view names, std::string_view value_name, std::string_view help);
  // Adds an option that may be repeated, and whose values are split at commas: `--inputs a:0,b`.
  Verb& ListOption(std::string_view names, std::string_view value_name, std::string_view help);
  // Adds an option whose value must be one of `choices`. The first choice is the default.
  Verb& Choice(std::string_view names, std::vector<std::string_view> choices,
               std::string_view help);
  Verb& Required();  // makes the most recently added parameter required

  // Adds --config, --no-config and --stdin-filename.
  Verb& FindsConfig();
  // Adds the options of FindsConfig, and the others that OpenInput reads, such as --kind and --ops.
  Verb& ReadsGraphs();
};

struct Verbs {
  std::deque<Verb> all;

  // Adds a subcommand. In a two-word name, the first word is its group: `inspect` or `edit`.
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
