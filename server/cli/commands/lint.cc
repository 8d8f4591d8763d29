#include "server/cli/command.h"
#include "server/cli/lint/run.h"

namespace graphdef::commands {

extern const Command kLint{[](Verbs& verbs) {
  verbs.Add("lint", "Check graphs for errors", lint::Run)
      .Details(
          "Reads text and binary files. In a folder it takes the files that end in .pbtxt, "
          ".pbtext, .pb.txt, .txtpb, .textproto, .textpb, .pb, .meta or .binpb, except hidden "
          "ones and those that the config file excludes. A SavedModel or a .meta that is found in "
          "a folder is checked together with its checkpoint and assets; a file that is named alone "
          "is not.")
      .Positionals("PATH", "A file, a folder, or - for stdin")
      .Choice("--format", {"text", "json", "sarif", "github"}, "How to print the findings")
      .Flag("--fix",
            "Apply the fixes that cannot change what a graph computes. For stdin, print the new "
            "text, and the findings to stderr")
      .Flag("--verify-data", "Read the weights too: check their checksums, and look for NaNs")
      .Flag("--deny-warnings", "Exit with 1 for warnings too")
      .ListOption("--severity", "CODE=LEVEL", "Set a rule to error, warning, info, hint or off")
      .ListOption("--fetch", "NAME",
                  "A node or tensor that you fetch; it is an error if the graph lacks it")
      .Flag("--force-exclude", "Skip files that the config file excludes, even if given as PATH")
      .Choice("--color", {"auto", "always", "never"}, "When to use colour")
      .Option("-j,--jobs", "N", "How many cores to use (default: all)")
      .Flag("-q,--quiet", "Print no summary")
      .ReadsGraphs()
      .Example("lint graph.pbtxt")
      .Example("lint --verify-data --tags serve --signature serving_default export")
      .Example("lint --format sarif models > graphdef-ls.sarif")
      .Example("lint --weights detector.pb detector.pbtxt");
}};

}  // namespace graphdef::commands
