// The commands `graphdef.query` and `graphdef.locate`.
#include "core/query/search.h"

#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "core/graph/node_syntax.h"
#include "core/inspect/locate.h"
#include "core/inspect/node_summary.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr size_t kMaxMatches = 2000;

Json ToMatch(const OpenDocument& document, const Node* node, const Function* function, Span span,
             std::string summary) {
  return {{"node", node != nullptr ? Json(node->name()) : Json()},
          {"function", function != nullptr ? Json(function->name()) : Json()},
          {"summary", std::move(summary)},
          {"location", document.ToLocation(span)}};
}

Json Query(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Model& model = document.analysis().model();
  const Pattern pattern(StringMember(params, "pattern"));
  const SearchResult result = Search(pattern, model, kMaxMatches, session.interrupt());
  Json matches = Json::array();
  for (const Match& match : result.matches) {
    const Node& node = *match.node;
    Json captures = Json::object();
    for (const Capture& capture : match.captures) {
      captures[std::string(capture.label)] = capture.name;
    }
    matches.push_back(ToMatch(document, &node, node.scope->function, NodeSyntax(node).anchor(),
                              SummarizeNode(node)));
    matches.back()["captures"] = std::move(captures);
  }
  std::vector<std::string> warnings = SearchWarnings(pattern, model);
  if (result.gave_up) warnings.emplace_back(kSearchGaveUp);
  return {{"matches", std::move(matches)}, {"omitted", result.omitted}, {"warnings", warnings}};
}

Json LocateLog(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const LocateResult result = Locate(document.analysis().model(), StringMember(params, "log"));
  Json matches = Json::array();
  for (const Located& found : result.places) {
    matches.push_back(
        ToMatch(document, found.node, found.function, SpanOf(found), Summarize(found)));
    matches.back()["mention"] = found.mention;
  }
  return {{"matches", std::move(matches)}, {"omitted", 0}, {"warnings", result.warnings}};
}

void InstallSearch(Registry& registry) {
  registry.OnLongCommand("graphdef.query", Query);
  registry.OnLongCommand("graphdef.locate", LocateLog);
}

}  // namespace

extern const Feature kSearch{InstallSearch};

}  // namespace graphdef::features
