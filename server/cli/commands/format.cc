#include "core/features/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <utility>

#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "server/cli/command.h"
#include "server/cli/find_files.h"
#include "server/cli/input.h"
#include "server/cli/output.h"
#include "server/io/files.h"

namespace graphdef::commands {
namespace {

void ReportSkipped(const std::string& name, const Document& document,
                   const std::vector<Problem>& skipped) {
  const Problem& first = skipped.front();
  const Position position = ShownPosition(document, first.span.begin);
  PrintNote(fmt::format("{}:{}:{}: error: {}", name, position.line + 1, position.column + 1,
                        first.message));
  PrintNote(fmt::format("{}: {} with errors left unformatted", name,
                        Counted(std::ssize(skipped), "part")));
}

int FormatFile(const Arguments& arguments, const std::string& path) {
  InputText source = ReadSource(arguments, path);
  const Origin& origin = source.origin;
  const std::string name = PrintablePath(origin.name);
  if (origin.binary) {
    throw InputError(name + ": it is binary; `graphdef-ls convert` turns it into text");
  }
  const Analysis analysis(std::move(source.text), std::move(source.options));
  const Document& document = analysis.document();
  Formatting formatting = Format(document);
  int status = kExitClean;
  if (!formatting.skipped.empty()) {
    ReportSkipped(name, document, formatting.skipped);
    status = kExitFindings;
  }
  const bool changes = !formatting.edits.empty();
  if (arguments.Has("--check")) {
    if (changes) Print(name + "\n");
    return changes ? kExitFindings : status;
  }
  if (changes || origin.is_stdin()) {
    WriteBack(origin, document.kind(), ApplyEdits(document.Text(), std::move(formatting.edits)));
  }
  return status;
}

int RunFormat(const Arguments& arguments) {
  const FoundFiles found = FindFiles(arguments, arguments.Values("PATH"), Wanted::kText);
  int status = found.failures.empty() ? kExitClean : kExitFailure;
  for (const std::string& failure : found.failures) PrintError(failure);
  if (found.paths.empty() && found.failures.empty()) PrintNote("no files to format");
  for (const std::string& path : found.paths) {
    try {
      status = std::max(status, FormatFile(arguments, path));
    } catch (const InputError& error) {
      PrintError(error.what());
      status = kExitFailure;
    } catch (const std::bad_alloc&) {
      PrintError(AboutFile(path, "out of memory"));
      status = kExitFailure;
    }
  }
  return status;
}

}  // namespace

extern const Command kFormat{[](Verbs& verbs) {
  verbs.Add("format", "Lay out text files as TensorFlow prints them", RunFormat)
      .Details(
          "Changes white space only, in place; for stdin it prints the new text. Any file in "
          "protobuf text format will do. A part with an error, such as a node that lacks a "
          "bracket, stays as it is and makes the exit status 1.")
      .Positionals("PATH", "A file, a folder, or - for stdin")
      .Flag("--check", "Write nothing; list the files that would change, and exit with 1 if any")
      .Flag("--force-exclude", "Skip files that the config file excludes, even if given as PATH")
      .FindsConfig()
      .Option("--kind", "KIND", "The files' message type, as for lint; foreign checks syntax only")
      .Example("format graph.pbtxt")
      .Example("format --check models")
      .Example("format - < graph.pbtxt");
}};

}  // namespace graphdef::commands
