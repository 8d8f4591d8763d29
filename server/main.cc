// The program's entry: serves an editor, or runs one command.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "core/schema/op_registry.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"
#include "server/cli/help.h"
#include "server/cli/output.h"
#include "server/cli/parse_arguments.h"
#include "server/lsp/serve.h"

namespace graphdef {
namespace {

bool AsksForHelp(std::string_view word) {
  return word == "--help" || word == "-h" || word == "help";
}

int RefuseUsage(std::string_view command, std::string_view message) {
  PrintError(message);
  PrintNote(
      fmt::format("Run `graphdef-ls {}{}--help` for usage.", command, command.empty() ? "" : " "));
  return kExitFailure;
}

int RunVerb(const Verb& verb, std::span<char*> words, bool wants_help) {
  try {
    const Arguments arguments = wants_help ? Arguments() : ParseArguments(verb, words);
    if (!wants_help && !arguments.Has("--help")) return verb.run(arguments);
    Print(help::VerbHelp(verb));
    return kExitClean;
  } catch (const UsageError& error) {
    return RefuseUsage(verb.name, error.what());
  }
}

// Runs the subcommand of `group` that `words` names. `group` is "inspect" or "edit", or empty at
// the top level.
int RunGroup(const std::string& group, std::span<char*> words, bool wants_help) {
  for (; !words.empty() && AsksForHelp(words[0]); words = words.subspan(1)) wants_help = true;
  if (words.empty()) {
    if (!wants_help && !group.empty()) {
      PrintNote(help::GroupHelp(group));
      return kExitFailure;
    }
    Print(help::GroupHelp(group));
    return kExitClean;
  }
  const std::string_view word = words[0];
  const std::string name = group.empty() ? std::string(word) : fmt::format("{} {}", group, word);
  if (const Verb* verb = help::FindVerb(name)) return RunVerb(*verb, words, wants_help);
  if (!name.empty() && !help::Menu(name).empty()) {
    return RunGroup(name, words.subspan(1), wants_help);
  }

  Speller speller(word);
  for (const help::MenuEntry& entry : help::Menu(group)) speller.Consider(entry.word);
  return RefuseUsage(
      group, fmt::format("there is no command {}{}", Quoted(name), DidYouMean(speller.best())));
}

int RunCommand(std::span<char*> words) {
  const std::string_view first = words.empty() ? "" : words[0];
  if (first == "--version" || first == "-V") {
    Print(fmt::format("graphdef-ls {} (ops of TensorFlow {})\n", GRAPHDEF_VERSION,
                      OpRegistry::BuiltinTensorFlowVersion()));
    return kExitClean;
  }
  if (first == "--stdio") return RefuseUsage("", "--stdio takes no other arguments");
  try {
    return RunGroup("", words, /*wants_help=*/false);
  } catch (const std::bad_alloc&) {
    PrintError("out of memory");
  } catch (const std::exception& error) {
    PrintError(error.what());
  }
  return kExitFailure;
}

}  // namespace
}  // namespace graphdef

int main(int argc, char** argv) {
  const std::span<char*> words(argv + 1, argv + argc);
  if (words.empty() ? isatty(STDIN_FILENO) == 0
                    : words.size() == 1 && std::string_view(words[0]) == "--stdio") {
    graphdef::ServeStdio();
  }
  int status = graphdef::RunCommand(words);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    graphdef::PrintError("cannot write to stdout");
    status = graphdef::kExitFailure;
  }
  // Exit without running destructors: freeing a large graph would take much of the run time.
  std::_Exit(status);
}
