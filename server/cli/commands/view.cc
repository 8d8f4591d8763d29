// `view`: draws a graph as DOT or SVG.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

#include "core/names/lookup.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "core/view/dot.h"
#include "core/view/neighbourhood.h"
#include "core/view/overview.h"
#include "core/view/subject.h"
#include "server/cli/command.h"
#include "server/cli/input.h"
#include "server/cli/write_output.h"
#include "server/io/files.h"
#include "server/io/graphviz.h"

namespace graphdef::commands {
namespace {

void RefuseTogether(const Arguments& arguments, std::string_view a, std::string_view b) {
  if (arguments.Has(a) && arguments.Has(b)) {
    throw InputError(fmt::format("{} and {} cannot be used together", a, b));
  }
}

bool WantsSvg(const Arguments& arguments, const std::string& output) {
  const std::string format = arguments.Value("--format");
  if (format != "auto") return format == "svg";
  if (output == "-") return false;
  std::string extension = std::filesystem::path(output).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension != ".svg" && extension != ".dot" && extension != ".gv") {
    throw InputError(fmt::format(
        "cannot tell the format of {}; end its name in .dot, .gv or .svg, or pass --format",
        Quoted(output)));
  }
  return extension == ".svg";
}

size_t MaxBoxes(const Arguments& arguments) {
  const size_t count = arguments.Count("--max-boxes").value_or(kDefaultMaxBoxes);
  if (count < 1 || count > kMostBoxes) {
    throw InputError(fmt::format("--max-boxes must be from 1 to {}", kMostBoxes));
  }
  return count;
}

unsigned TimeLimit(const Arguments& arguments) {
  constexpr int64_t kDefaultSeconds = 60;
  return std::min<int64_t>(arguments.Count("--time-limit").value_or(kDefaultSeconds), INT32_MAX);
}

Subject ChooseSubject(const Arguments& arguments, const Input& input) {
  const Graph& graph = MainGraph(input);
  const Document& document = input.analysis.document();
  if (const std::optional<int64_t> line = arguments.Count("--line")) {
    if (*line < 1 || *line > document.line_count()) {
      throw InputError(fmt::format("--line must be from 1 to {}", document.line_count()));
    }
    return SubjectAt(input.analysis.model(), document.LineSpan(*line - 1).begin);
  }
  Subject subject = DefaultSubject(input.analysis.model());
  if (arguments.Has("--function")) {
    subject.scope = &FunctionNamed(graph, arguments.Value("--function")).scope;
  }
  if (arguments.Has("--node")) subject.node = &NodeNamed(*subject.scope, arguments.Value("--node"));
  return subject;
}

Picture Draw(const Arguments& arguments, const Input& input) {
  const size_t max_boxes = MaxBoxes(arguments);
  const size_t depth = arguments.Count("--depth").value_or(kDefaultDepth);
  input.analysis.RunPendingPasses();
  const Subject subject = ChooseSubject(arguments, input);
  const Report report = input.analysis.Diagnose();
  if (subject.node != nullptr) {
    return DrawNeighbourhood(input.analysis, report.findings, *subject.node, depth, max_boxes);
  }
  std::string name_scope = arguments.Value("--name-scope");
  if (name_scope.ends_with('/')) name_scope.pop_back();
  Picture picture = DrawOverview(input.analysis, report.findings, *subject.scope,
                                 {.name_scope = name_scope, .max_boxes = max_boxes});
  if (picture.boxes.empty() && !name_scope.empty()) {
    throw InputError("no node is in the name scope " + Quoted(name_scope));
  }
  return picture;
}

int View(const Arguments& arguments) {
  for (const char* other : {"--node", "--function", "--name-scope"}) {
    RefuseTogether(arguments, "--line", other);
  }
  RefuseTogether(arguments, "--node", "--name-scope");
  const std::string output = arguments.Has("--output") ? arguments.Value("--output") : "-";
  const bool svg = WantsSvg(arguments, output);
  const unsigned seconds = TimeLimit(arguments);
  InputText source = ReadSource(arguments, arguments.Value("FILE"));
  if (arguments.Has("--line")) UseFullText(source);  // The line is one that `lint` reports.
  const Input input = OpenInput(std::move(source));
  RefuseToReplaceInput(output, input.origin);
  const std::string dot = ToDot(Draw(arguments, input));
  WriteOutput(output, ContentOf(svg ? DotToSvg(dot, seconds) : dot));
  return kExitClean;
}

}  // namespace

extern const Command kView{[](Verbs& verbs) {
  verbs.Add("view", "Draw a graph as DOT or SVG", View)
      .Details(
          "Draws the whole graph with its name scopes collapsed or, with --node or --line, the "
          "neighbourhood of one node. Errors, warnings and cycles are marked, and edges carry "
          "their dtype and shape. SVG needs Graphviz's `dot` on PATH.")
      .Example("view model.pbtxt -o model.svg")
      .Example("view model.pbtxt --node conv1/Relu --depth 3 -o relu.svg")
      .Positional("FILE", "The graph, or - for stdin")
      .Option("-o,--output", "OUT", "The .dot, .gv or .svg file to write; stdout by default")
      .Choice("--format", {"auto", "dot", "svg"}, "The format; auto uses the extension of OUT")
      .Option("--node", "NAME", "Draw the neighbourhood of this node")
      .Option("--line", "N", "Draw the neighbourhood of the node on this line")
      .Option("--depth", "N", "How many edges to follow each way from the node (default 2)")
      .Option("--function", "NAME", "Draw this function's body")
      .Option("--name-scope", "PREFIX", "Expand this name scope and draw its contents")
      .Option("--max-boxes", "N", "Draw at most this many boxes (default 150)")
      .Option("--time-limit", "SECONDS",
              "Stop Graphviz after this long (default 60; 0 for no limit)")
      .ReadsGraphs();
}};

}  // namespace graphdef::commands
