// The man page, made of the same descriptions as `--help`.
#include <fmt/core.h>

#include <algorithm>

#include "server/cli/command.h"
#include "server/cli/help.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

std::string Roff(std::string_view text) {
  // The zero-width escape stops roff from reading a leading dot as a command.
  std::string roff = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      roff += "\\e";
    } else if (c == '-') {
      roff += "\\-";
    } else {
      roff += c == '\n' ? "\n.br\n\\&" : std::string(1, c);
    }
  }
  return roff;
}

void PrintParameters(const Verb& verb, bool common) {
  for (const Parameter& parameter : verb.parameters) {
    if (parameter.common != common) continue;
    Print(fmt::format(".TP\n\\fB{}\\fR\n{}\n", Roff(help::Label(parameter)),
                      Roff(help::Description(parameter))));
  }
}

void PrintVerb(const Verb& verb) {
  Print(fmt::format(".SS {}\n{}.\n", Roff(help::Synopsis(verb)), Roff(verb.summary)));
  if (!verb.details.empty()) Print(Roff(verb.details) + "\n");
  if (std::any_of(verb.parameters.begin(), verb.parameters.end(),
                  [](const Parameter& parameter) { return parameter.common; })) {
    Print("Takes the options under READING GRAPHS.\n");
  }
  PrintParameters(verb, /*common=*/false);
  for (const std::string_view example : verb.examples) {
    Print(fmt::format(".PP\n.EX\ngraphdef\\-ls {}\n.EE\n", Roff(example)));
  }
}

int PrintManPage(const Arguments& /*arguments*/) {
  Print(fmt::format(R"(.TH GRAPHDEF\-LS 1 "" "graphdef\-ls {}"
.SH NAME
graphdef\-ls \- {}
.SH SYNOPSIS
\fBgraphdef\-ls\fR \fICOMMAND\fR ...
.br
\fBgraphdef\-ls\fR \fB\-\-stdio\fR [\fB\-\-clientProcessId\fR \fIPID\fR] | \fB\-\-version\fR | \fB\-\-help\fR
.SH DESCRIPTION
With \fB\-\-stdio\fR, or with no arguments when stdin is no terminal, it serves the Language Server
Protocol to an editor. The commands print their results to stdout, and all else to stderr.
.SH COMMANDS
)",
                    GRAPHDEF_VERSION, help::kProgramSummary));
  for (const help::MenuEntry& entry : help::Menu("")) {
    if (const Verb* verb = help::FindVerb(entry.word)) PrintVerb(*verb);
    for (const help::MenuEntry& inner : help::Menu(entry.word)) {
      PrintVerb(*help::FindVerb(fmt::format("{} {}", entry.word, inner.word)));
    }
  }
  Print(".SH READING GRAPHS\n");
  PrintParameters(Verb().ReadsGraphs(), /*common=*/true);
  Print(fmt::format(R"(.SH FILES
.TP
\fIgraphdef\-ls.toml\fR
The settings for every graph in its folder and below.
.SH ENVIRONMENT
.TP
\fBNO_COLOR\fR, \fBFORCE_COLOR\fR
Turn colour off or on.
.SH EXIT STATUS
{}
)",
                    Roff(help::kExitStatusHelp)));
  return kExitClean;
}

}  // namespace

extern const Command kMan{
    [](Verbs& verbs) { verbs.Add("man", "Print the man page, as roff", PrintManPage); }};

}  // namespace graphdef::commands
