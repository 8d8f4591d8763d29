// The `query` and `locate` commands, which both print locations in a graph file.
#include "core/query/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/graph/node_syntax.h"
#include "core/inspect/locate.h"
#include "core/inspect/node_summary.h"
#include "core/support/input_error.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"
#include "server/io/files.h"

namespace graphdef::commands {
namespace {

struct Place {
  const Node* node = nullptr;
  const Function* function = nullptr;
  Span span;
  std::string summary;
};

Position PositionOf(const Input& input, const Place& place) {
  return ShownPosition(input.analysis.document(), place.span.begin);
}

OrderedJson PlaceToJson(const Input& input, const Place& place) {
  const OrderedJson null;
  const Position position = PositionOf(input, place);
  return {{"path", input.origin.name},
          {"line", input.origin.binary ? null : OrderedJson(position.line + 1)},
          {"column", input.origin.binary ? null : OrderedJson(position.column + 1)},
          {"node", place.node != nullptr ? OrderedJson(place.node->name()) : null},
          {"op", place.node != nullptr ? OrderedJson(place.node->op()) : null},
          {"function", place.function != nullptr ? OrderedJson(place.function->name()) : null},
          {"summary", place.summary}};
}

void PrintPlace(const Input& input, const Place& place, std::string_view remarks) {
  std::string line = PrintablePath(input.origin.name);
  if (!input.origin.binary) {
    const Position position = PositionOf(input, place);
    line += fmt::format(":{}:{}", position.line + 1, position.column + 1);
  }
  line += ": " + place.summary;
  if (place.node != nullptr && place.function != nullptr) {
    line += " in function " + Shown(place.function->name());
  }
  Print(fmt::format("{}{}\n", line, remarks));
}

void PrintWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) PrintNote("graphdef-ls: warning: " + warning);
}

int Query(const Arguments& arguments) {
  const Pattern pattern(arguments.Value("PATTERN"));
  const Input input = OpenGraphArgument(arguments);
  PrintWarnings(SearchWarnings(pattern, input.analysis.model()));
  const SearchResult result = Search(pattern, input.analysis.model());
  OrderedJson json = OrderedJson::array();
  for (const Match& match : result.matches) {
    const Node& node = *match.node;
    const Place place{&node, node.scope->function, NodeSyntax(node).anchor(), SummarizeNode(node)};
    if (WantsJson(arguments)) {
      OrderedJson& captures = json.emplace_back(PlaceToJson(input, place))["captures"];
      captures = OrderedJson::object();
      for (const Capture& capture : match.captures) {
        captures[std::string(capture.label)] = capture.name;
      }
      continue;
    }
    std::string remarks;
    for (const Capture& capture : match.captures) {
      remarks += fmt::format("  {}@{}", capture.label, Shown(capture.name));
    }
    PrintPlace(input, place, remarks);
  }
  if (WantsJson(arguments)) PrintJson(json);
  if (result.gave_up) throw InputError(std::string(kSearchGaveUp));
  return kExitClean;
}

int LocateLog(const Arguments& arguments) {
  if (arguments.Value("FILE") == "-") {
    throw InputError("the error log is read from stdin, so the graph must be a file");
  }
  const Input input = OpenGraphArgument(arguments);
  const LocateResult result = Locate(input.analysis.model(), ReadFile("-"));
  OrderedJson json = OrderedJson::array();
  SourceLines sources = SourceLinesOf(input);
  for (const Located& found : result.places) {
    const Place place{found.node, found.function, SpanOf(found), Summarize(found)};
    const auto source = found.node != nullptr ? sources.Of(*found.node) : std::nullopt;
    if (WantsJson(arguments)) {
      OrderedJson& item = json.emplace_back(PlaceToJson(input, place));
      item["mention"] = found.mention;
      item["remark"] = found.remark.empty() ? OrderedJson() : OrderedJson(found.remark);
      item["guess"] = found.is_guess;
      item["source"] = ToJson(source);
      continue;
    }
    PrintPlace(input, place, found.remark.empty() ? "" : "  (" + found.remark + ")");
    if (source) Print(fmt::format("  made at {}\n", Shown(ToString(*source))));
  }
  if (WantsJson(arguments)) PrintJson(json);
  PrintWarnings(result.warnings);
  if (!sources.problem().empty()) PrintWarning("no Python lines are shown: " + sources.problem());
  return std::ranges::all_of(result.places, &Located::is_guess) ? kExitFindings : kExitClean;
}

void DeclareSearch(Verbs& verbs) {
  AsksAboutGraph(verbs.Add("query", "Find the nodes that match a structural pattern", Query)
                     .Positional("PATTERN", "Such as 'Relu(BiasAdd(Conv2D, _))'"))
      .Details(
          "  Add|AddV2          one of these ops; _ is anything\n"
          "  Op(a, b)           its data inputs; ... matches any number, a:1 for output 1\n"
          "  Op^(a, b)          its control inputs\n"
          "  Op->(a, b)         its consumers; ->1(a) those of output 1\n"
          "  Op[T=DT_FLOAT]     an attr; also name, op and device, and != ~ !~ < <= > >=\n"
          "  x@Op               captures the node; the same name twice means the same node\n"
          "  !Op, a or b        negation and choice")
      .Example("query 'Relu(BiasAdd(conv@Conv2D[padding=SAME], _))' graph.pbtxt")
      .Example("query '_[name~\"^block1/\"]->()' graph.pbtxt");
  verbs
      .Add("locate", "Find the nodes and Python lines that an error log on stdin is about",
           LocateLog)
      .Positional("FILE", "The graph")
      .Choice("--format", {"text", "json"}, "How to print the answer")
      .ReadsGraphs()
      .Details("The exit status is 1 if nothing that the log names is in the file.")
      .Example("locate graph.pbtxt < error.log");
}

}  // namespace

extern const Command kSearch{DeclareSearch};

}  // namespace graphdef::commands
