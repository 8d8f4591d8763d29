// The program's entry: serves an editor, or runs one command.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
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

constexpr std::string_view kClientProcessId = "--clientProcessId";

bool IsServerOption(std::string_view word) {
  return word == "--stdio" || word.substr(0, word.find('=')) == kClientProcessId;
}

// Serves an editor, with the options that the LSP specification recommends. Returns only if they
// are wrong.
int Serve(std::span<char*> words) {
  int64_t editor_process = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--stdio") continue;
    if (!IsServerOption(word)) {
      return RefuseUsage("", "--stdio takes no other arguments than --clientProcessId");
    }
    std::string_view id = word.substr(std::min(word.size(), kClientProcessId.size() + 1));
    if (word == kClientProcessId && i + 1 < words.size()) id = words[++i];
    const auto [end, error] = std::from_chars(id.data(), id.data() + id.size(), editor_process);
    if (error != std::errc() || end != id.data() + id.size()) {
      return RefuseUsage("", "--clientProcessId takes the number of a process, not " + Quoted(id));
    }
  }
  ServeStdio(editor_process);
}

int RunCommand(std::span<char*> words) {
  const std::string_view first = words.empty() ? "" : words[0];
  if (first == "--version" || first == "-V") {
    Print(fmt::format("graphdef-ls {} (ops of TensorFlow {})\n", GRAPHDEF_VERSION,
                      OpRegistry::BuiltinTensorFlowVersion()));
    return kExitClean;
  }
  if (words.empty() ? isatty(STDIN_FILENO) == 0 : IsServerOption(first)) return Serve(words);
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
  int status = graphdef::RunCommand(words);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    graphdef::PrintError("cannot write to stdout");
    status = graphdef::kExitFailure;
  }
  // Exit without running destructors: freeing a large graph would take much of the run time.
  std::_Exit(status);
}
