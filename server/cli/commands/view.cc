// `view`: draws a graph as a page to explore, or as DOT or SVG.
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
#include "server/io/explorer_page.h"
#include "server/io/files.h"
#include "server/io/graphviz.h"

namespace graphdef::commands {
namespace {

void RefuseTogether(const Arguments& arguments, std::string_view a, std::string_view b) {
  if (arguments.Has(a) && arguments.Has(b)) {
    throw InputError(fmt::format("{} and {} cannot be used together", a, b));
  }
}

// Returns "dot", "svg" or "html".
std::string PictureFormat(const Arguments& arguments, const std::string& output) {
  std::string format = arguments.Value("--format");
  if (format != "auto") return format;
  if (output == "-") return "dot";
  std::string extension = std::filesystem::path(output).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".html" || extension == ".htm") return "html";
  if (extension == ".svg") return "svg";
  if (extension == ".dot" || extension == ".gv") return "dot";
  throw InputError(fmt::format(
      "cannot tell the format of {}; end its name in .html, .svg, .dot or .gv, or pass --format",
      Quoted(output)));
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

std::string ChooseNameScope(const Arguments& arguments, const Scope& scope) {
  std::string name_scope = arguments.Value("--name-scope");
  if (name_scope.ends_with('/')) name_scope.pop_back();
  const auto is_inside = [&](const Node* node) { return IsInNameScope(node->name(), name_scope); };
  if (!name_scope.empty() && std::ranges::none_of(scope.nodes, is_inside)) {
    throw InputError("no node is in the name scope " + Quoted(name_scope));
  }
  return name_scope;
}

// A page may be published, so its title leaves out the folders above the model.
std::string PageTitle(const Origin& origin) {
  const std::filesystem::path path = origin.name;
  const bool is_in_folder = path.stem() == "saved_model" && path.has_parent_path();
  return is_in_folder ? path.parent_path().filename() / path.filename() : path.filename();
}

// Returns the explorer's page, or else DOT.
std::string Draw(const Arguments& arguments, const Input& input, bool as_page) {
  const size_t max_boxes = MaxBoxes(arguments);
  const size_t depth = arguments.Count("--depth").value_or(kDefaultDepth);
  input.analysis.RunPendingPasses();
  const Subject subject = ChooseSubject(arguments, input);
  const std::string name_scope = ChooseNameScope(arguments, *subject.scope);
  const Report report = input.analysis.Diagnose();
  if (as_page) {
    PageOptions options{.title = PageTitle(input.origin),
                        .name_scope = name_scope,
                        .depth = depth,
                        .max_boxes = max_boxes,
                        .has_lines = !input.origin.binary};
    if (subject.node != nullptr) options.node = subject.node->name();
    if (subject.scope->function != nullptr) options.function = subject.scope->function->name();
    return ExplorerPage(DescribeForExplorer(input.analysis, report.findings, *subject.scope->graph),
                        options);
  }
  if (subject.node != nullptr) {
    return ToDot(
        DrawNeighbourhood(input.analysis, report.findings, *subject.node, depth, max_boxes));
  }
  return ToDot(DrawOverview(input.analysis, report.findings, *subject.scope,
                            {.name_scope = name_scope, .max_boxes = max_boxes}));
}

int View(const Arguments& arguments) {
  for (const char* other : {"--node", "--function", "--name-scope"}) {
    RefuseTogether(arguments, "--line", other);
  }
  RefuseTogether(arguments, "--node", "--name-scope");
  const std::string output = arguments.Has("--output") ? arguments.Value("--output") : "-";
  const std::string format = PictureFormat(arguments, output);
  const unsigned seconds = TimeLimit(arguments);
  InputText source = ReadSource(arguments, arguments.Value("FILE"));
  if (arguments.Has("--line")) UseFullText(source);  // The line is one that `lint` reports.
  const Input input = OpenInput(std::move(source));
  RefuseToReplaceInput(output, input.origin);
  const std::string text = Draw(arguments, input, format == "html");
  WriteOutput(output, ContentOf(format == "svg" ? DotToSvg(text, seconds) : text));
  return kExitClean;
}

}  // namespace

extern const Command kView{[](Verbs& verbs) {
  verbs.Add("view", "Draw a graph as HTML, SVG or DOT", View)
      .Details(
          "HTML is one offline page in which to explore the model's layers. SVG and DOT show "
          "the whole graph with its name scopes collapsed or, with --node or --line, the "
          "neighbourhood of one node. Errors, warnings and cycles are marked, and edges carry "
          "their dtype and shape. SVG needs Graphviz's `dot` on PATH.")
      .Example("view saved_model/ -o model.html")
      .Example("view model.pbtxt -o model.svg")
      .Example("view model.pbtxt --node conv1/Relu --depth 3 -o relu.svg")
      .Positional("FILE", "The graph, or - for stdin")
      .Option("-o,--output", "OUT", "The .html, .svg, .dot or .gv file to write; stdout by default")
      .Choice("--format", {"auto", "dot", "svg", "html"},
              "The format; auto uses the extension of OUT")
      .Option("--node", "NAME", "Draw the neighbourhood of this node")
      .Option("--line", "N", "Draw the neighbourhood of the node on this line")
      .Option("--depth", "N", "How many edges to follow each way from the node (default 2)")
      .Option("--function", "NAME", "Draw this function's body")
      .Option("--name-scope", "PREFIX", "Expand this name scope and draw its contents")
      .Option("--max-boxes", "N", "The most boxes to draw; in HTML, in one scope (default 150)")
      .Option("--time-limit", "SECONDS",
              "Stop Graphviz after this long (default 60; 0 for no limit)")
      .ReadsGraphs();
}};

}  // namespace graphdef::commands
