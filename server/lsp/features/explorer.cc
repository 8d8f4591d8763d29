// The requests behind the explorer. docs/view.md describes them.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "core/graph/node_syntax.h"
#include "core/view/explorer_data.h"
#include "core/view/subject.h"
#include "server/io/explorer_page.h"
#include "server/lsp/editor_wording.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr size_t kMostExplorerFindings = 2000;

// Returns the graph whose index is `params.graph`, or the main graph if there is no such graph.
const Graph* RequestedGraph(const Model& model, const Json& params) {
  if (Member(params, "graph").is_null()) return model.main_graph();
  const auto index = static_cast<size_t>(IntMember(params, "graph"));
  return index < model.graphs().size() ? model.graphs()[index] : model.main_graph();
}

Json Explore(Session& session, const Json& params) {
  OpenDocument& document = session.DocumentOf(params);
  Analysis& analysis = document.analysis();
  if (!analysis.RunPendingPasses(Analysis::Stage::kShapes, session.interrupt())) {
    throw Interrupted();
  }
  const Graph* graph = RequestedGraph(analysis.model(), params);
  if (graph == nullptr) return nullptr;
  const Report report = analysis.Diagnose(kMostExplorerFindings);
  if (report.omitted > 0) {
    session.ReportLimit(document, kMostExplorerFindings, "findings in a picture");
  }
  ExplorerData data = DescribeForExplorer(analysis, report.findings, *graph, session.interrupt());
  for (ExplorerData::Mark& mark : data.marks)
    mark.message = ForEditor(mark.message, session.client());
  if (Member(params, "page").is_null()) return ExplorerJson(data);

  PageOptions options{.title = StringMember(params, "page.title")};
  if (!Member(params, "position").is_null()) {
    const Subject subject = SubjectAt(analysis.model(), document.Cursor(params));
    if (subject.node != nullptr) options.node = subject.node->name();
    if (subject.scope->function != nullptr) options.function = subject.scope->function->name();
  }
  return ExplorerPage(data, options);
}

Json NodeAtCursor(Session& session, const Json& params) {
  OpenDocument& document = session.DocumentOf(params);
  const Model& model = document.analysis().model();
  const Subject subject = SubjectAt(model, document.Cursor(params));
  if (subject.node == nullptr) return nullptr;
  const Function* function = subject.scope->function;
  return {
      {"graph", std::ranges::find(model.graphs(), subject.scope->graph) - model.graphs().begin()},
      {"function", function != nullptr ? Json(ExplorerName(function->name())) : Json()},
      {"node", ExplorerName(subject.node->name())}};
}

// The explorer knows names only as they are printed, so they cannot be looked up as symbols.
Json RangeOfNode(Session& session, const Json& params) {
  OpenDocument& document = session.DocumentOf(params);
  const Graph* graph = RequestedGraph(document.analysis().model(), params);
  if (graph == nullptr) return nullptr;
  const Scope* scope = &graph->scope;
  if (!Member(params, "function").is_null()) {
    const auto function =
        std::ranges::find(graph->functions, StringMember(params, "function"),
                          [](const Function* f) { return ExplorerName(f->name()); });
    if (function == graph->functions.end()) return nullptr;
    scope = &(*function)->scope;
  }
  const std::string& name = StringMember(params, "node");
  for (const Node* node : scope->nodes) {
    if (ExplorerName(node->name()) == name) return document.ToRange(NodeSyntax(*node).anchor());
  }
  // An argument or an undefined name leads to its first use.
  for (const Node* node : scope->nodes) {
    for (const Reference& input : node->inputs()) {
      if (ExplorerName(input.symbol->name()) != name) continue;
      return document.ToRange(NodeSyntax(*node).Of(input).value_span());
    }
  }
  return nullptr;
}

}  // namespace

extern const Feature kExplorer{[](Registry& registry) {
  registry.Advertise("experimental.graphdefExplorer", true);
  registry.OnLongRequest("graphdef/explorer", Explore);
  registry.OnRequest("graphdef/nodeAt", NodeAtCursor);
  registry.OnRequest("graphdef/nodeRange", RangeOfNode);
}};

}  // namespace graphdef::features
