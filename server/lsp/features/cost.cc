// The command `graphdef.cost`.
#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "core/graph/node_syntax.h"
#include "server/cli/cost_report.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

Json ReportCost(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Analysis& analysis = document.analysis();
  const Graph* graph = analysis.model().main_graph();
  if (graph == nullptr) throw InputError("the file holds no TensorFlow graph");
  cost::Request request{.signature = analysis.options().signature,
                        .fetches = analysis.options().fetches};
  for (const Json& shape : Member(params, "shapes")) {
    request.shapes.push_back(cost::ParseInputShape(shape.get<std::string>()));
  }
  std::optional<int64_t> depth;
  if (!Member(params, "depth").is_null()) depth = std::max<int64_t>(IntMember(params, "depth"), 0);
  const cost::Cost cost = CostToReport(*graph, request, session.interrupt());
  Json report = CostJson(cost, depth, [&](const Node& node, OrderedJson& item) {
    item["location"] = OrderedJson(document.ToLocation(NodeSyntax(node).anchor()));
  });
  report["text"] = CostText(cost, depth);
  return report;
}

void InstallCost(Registry& registry) { registry.OnLongCommand("graphdef.cost", ReportCost); }

}  // namespace

extern const Feature kCost{InstallCost};

}  // namespace graphdef::features
