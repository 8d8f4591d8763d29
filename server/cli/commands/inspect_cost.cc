// `inspect cost`: a model's parameters, multiply-adds and largest activations.
#include <nlohmann/json.hpp>

#include "core/graph/fetches.h"
#include "core/text/quote.h"
#include "server/cli/cost_report.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

int PrintCost(const Arguments& arguments) {
  cost::Request request;
  for (const std::string& shape : arguments.Values("--shape")) {
    request.shapes.push_back(cost::ParseInputShape(shape));
  }
  const std::optional<int64_t> depth = arguments.Count("--depth");
  const Input input = OpenGraphArgument(arguments);
  const Graph& graph = MainGraph(input);
  for (const std::string& fetch : arguments.Values("--fetch")) {
    if (FindEndpointNode(graph.scope, fetch) == nullptr) {
      throw InputError("--fetch: no node is named " + Quoted(fetch));
    }
  }
  request.signature = input.analysis.options().signature;
  request.fetches = input.analysis.options().fetches;
  const cost::Cost cost = CostToReport(graph, request);
  if (WantsJson(arguments)) {
    PrintJson(CostJson(cost, depth));
  } else {
    Print(CostText(cost, depth));
  }
  return kExitClean;
}

void DeclareCost(Verbs& verbs) {
  AsksAboutGraph(verbs.Add("inspect cost",
                           "Count a model's parameters, multiply-adds and activations", PrintCost))
      .RepeatedOption("--shape", "INPUT=SIZES", "Fill in the unknown dimensions of an input")
      .ListOption("--fetch", "NODE", "Count what this node needs, instead of the signature")
      .Option("--depth", "N", "List name scopes down to this depth, instead of the layers")
      .Details(
          "Counts one run of the signature. An unknown batch size is taken as 1. Whatever else is\n"
          "unknown is listed as not counted, and is null in JSON.")
      .Example("inspect cost exported/")
      .Example("inspect cost --shape image=1,224,224,3 frozen.pb");
}

}  // namespace

extern const Command kInspectCost{DeclareCost};

}  // namespace graphdef::commands
