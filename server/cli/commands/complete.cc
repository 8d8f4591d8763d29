// `complete`: prints completion candidates. The shell scripts in scripts/completions/ run it on
// each press of Tab.
#include <fmt/core.h>

#include "core/rules/rule.h"
#include "server/cli/command.h"
#include "server/cli/help.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

using Words = std::vector<std::string_view>;

Words AfterVerb(const Verb& verb, std::string_view previous, std::string_view current) {
  Words options = {"--help"};
  for (const Parameter& parameter : verb.parameters) {
    if (parameter.kind == Parameter::Kind::kPositional) continue;
    if (parameter.kind == Parameter::Kind::kOption && parameter.name() == previous) {
      return parameter.choices;
    }
    options.push_back(parameter.name());
  }
  if (current.starts_with('-')) return options;
  Words codes;
  if (verb.name == "rules") {
    for (const Rule* rule : AllRules()) codes.push_back(rule->code);
  }
  return codes;
}

Words Candidates(std::span<const std::string> before, std::string_view current) {
  std::string name;
  for (const std::string& word : before) {
    name += name.empty() ? word : " " + word;
    if (const Verb* verb = help::FindVerb(name)) return AfterVerb(*verb, before.back(), current);
  }
  if (before.empty() && current.starts_with('-')) return {"--help", "--stdio", "--version"};
  Words words;
  for (const help::MenuEntry& entry : help::Menu(name)) words.push_back(entry.word);
  return words;
}

int PrintCandidates(const Arguments& arguments) {
  const std::span<const std::string> words = arguments.Values("WORD");
  for (const std::string_view word : Candidates(words.first(words.size() - 1), words.back())) {
    if (word.starts_with(words.back())) Print(fmt::format("{}\n", word));
  }
  return kExitClean;
}

}  // namespace

extern const Command kComplete{[](Verbs& verbs) {
  verbs.Add("complete", "Print shell completions for a partial command line", PrintCandidates)
      .Positionals("WORD", "The words so far; the last is the one being typed")
      .Example("complete -- lint --fo");
}};

}  // namespace graphdef::commands
