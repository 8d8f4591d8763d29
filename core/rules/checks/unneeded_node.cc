#include <fmt/core.h>

#include <algorithm>

#include "core/graph/fetches.h"
#include "core/rules/context.h"
#include "core/syntax/lexer.h"
#include "core/text/quote.h"

namespace graphdef::rules::unneeded_node {
namespace {

// The most findings to report. With more unneeded nodes than this, nodes that are adjacent in the
// file share one finding.
constexpr size_t kMaxFindings = 200;

// The outputs of this signature do not count as fetches: every SavedModel has it, and it only
// initializes the model.
constexpr std::string_view kInitSignature = "__saved_model_init_op";

// Returns the fetched nodes, from the options and the MetaGraphDef. Returns nothing if any fetch
// names a node that does not exist.
std::vector<const Node*> FetchedNodes(const Scope& scope, std::span<const Endpoint> endpoints,
                                      const Options& options) {
  std::vector<const Node*> nodes;
  for (const std::string& fetch : options.fetches) nodes.push_back(FindEndpointNode(scope, fetch));
  for (const Endpoint& endpoint : endpoints) {
    if (IsFetch(endpoint) && endpoint.owner != kInitSignature) {
      nodes.push_back(FindEndpointNode(scope, endpoint.text));
    }
  }
  if (std::ranges::count(nodes, nullptr) > 0) nodes.clear();
  return nodes;
}

std::vector<const Node*> UnneededNodes(const Graph& graph, const RuleContext& context) {
  const Scope& scope = graph.scope;
  const std::vector<Endpoint> endpoints = EndpointsAround(graph);
  std::vector<const Node*> roots = FetchedNodes(scope, endpoints, context.options());
  if (roots.empty() || !scope.duplicates.empty()) return {};

  for (const Endpoint& endpoint : endpoints) {
    roots.push_back(FindEndpointNode(scope, endpoint.text));
  }
  // A SavedModel's objects refer to constants by name and not by an edge, so if there is an object
  // graph, every Const counts as needed.
  const bool has_objects = graph.meta_graph != nullptr && graph.meta_graph->object_graph != nullptr;
  const NodeSet init_and_saver = InitAndSaverNodes(scope, endpoints, context.interrupt());
  for (const Node* node : scope.nodes) {
    if (node->damaged) return {};
    if (init_and_saver[node->position] || (has_objects && node->op() == "Const"))
      roots.push_back(node);
  }

  // Report nothing if a needed node has an unresolved input. Otherwise everything upstream of an
  // input would be marked unneeded while the user is typing its name.
  const Ancestry needed = AncestryOf(scope, roots, context.interrupt());
  if (needed.broken_input != nullptr) return {};
  std::vector<const Node*> unneeded;
  for (size_t i = 0; i < scope.nodes.size(); ++i) {
    if (!needed.nodes[i]) unneeded.push_back(scope.nodes[i]);
  }
  return unneeded;
}

// Returns the span from node `first` to node `last`. It avoids parsing them, because a node may
// hold megabytes of weights.
Span SpanOfRun(const Document& document, const Node& first, const Node& last) {
  const Offset start = Lexer(document.TextOf(*first.block)).Next().span.begin;
  const size_t stop = document.TextOf(*last.block).find_last_not_of(" \t\r\n") + 1;
  return {document.SpanOf(*first.block).begin + start,
          document.SpanOf(*last.block).begin + static_cast<Offset>(stop)};
}

void Check(const Graph& graph, RuleContext& context) {
  if (!context.options().editor_hints) return;
  const std::vector<const Node*> nodes = UnneededNodes(graph, context);
  const bool merge = nodes.size() > kMaxFindings;
  size_t begin = 0;
  for (size_t reported = 0; begin < nodes.size() && reported < kMaxFindings; ++reported) {
    size_t end = begin + 1;
    while (merge && end < nodes.size() &&
           nodes[end]->block->index == nodes[end - 1]->block->index + 1) {
      ++end;
    }
    const Node& first = *nodes[begin];
    std::string message = "no fetch needs " + Quoted(first.name());
    if (const auto others = static_cast<long long>(end - begin - 1); others > 0) {
      message += fmt::format(" or the {} after it", Counted(others, "node"));
    }
    const Span span = SpanOfRun(context.document(), first, *nodes[end - 1]);
    context.Report(first, span, std::move(message)).unnecessary = true;
    begin = end;
  }
  if (begin == nodes.size()) return;
  context
      .Report(*nodes[begin], context.SpanOf(*nodes[begin]),
              fmt::format("unneeded nodes are not faded from here on ({} more); `graphdef-ls "
                          "inspect important-ops` lists the needed ones",
                          nodes.size() - begin))
      .AsLimitNotice();
}

void CheckBareGraph(const Graph& graph, RuleContext& context) {
  if (graph.meta_graph == nullptr) Check(graph, context);
}

void CheckMetaGraph(const MetaGraph& meta_graph, RuleContext& context) {
  if (meta_graph.graph != nullptr) Check(*meta_graph.graph, context);
}

}  // namespace

extern const Rule kRule{
    .code = "unneeded-node",
    .severity = Severity::kHint,
    .summary = "No fetch depends on the node (editors only)",
    .remedy = {.help = "`graphdef-ls edit strip --unused-nodes` removes every such node",
               .action = "Remove every node that no fetch needs",
               .refactor = "strip",
               .choice = "unused-nodes"},
    .explanation =
        "Editors fade the nodes that play no part in computing the fetches: the `train_op` "
        "collection, the outputs of the signatures, and the `fetch` setting. Initialisers, the "
        "saver, queue runners and whatever a collection names are run on their own, so they and "
        "their inputs are not faded. `lint` does not report this; "
        "`graphdef-ls inspect important-ops` lists what the fetches need.",
    .example = R"(graph_def {
  node { name: "train" op: "NoOp" }
  node { name: "left_over" op: "NoOp" }
}
collection_def { key: "train_op" value { node_list { value: "train" } } }
)",
    .check_graph = CheckBareGraph,
    .check_meta_graph = CheckMetaGraph,
};

}  // namespace graphdef::rules::unneeded_node
