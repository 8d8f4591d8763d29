// The commands `graphdef.query` and `graphdef.locate`.
#include "core/query/search.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "core/graph/node_syntax.h"
#include "core/inspect/locate.h"
#include "core/inspect/node_summary.h"
#include "core/names/name_sites.h"
#include "server/lsp/feature.h"
#include "server/lsp/source_links.h"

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

// Returns the nodes, in the graph and in its functions, whose name passes `is_wanted`.
std::vector<Match> NodesByName(const Model& model,
                               const std::function<bool(std::string_view)>& is_wanted) {
  std::vector<Match> matches;
  for (const Graph* graph : model.chosen_graphs()) {
    for (const Scope* scope : ScopesOf(*graph)) {
      for (const Node* node : scope->nodes) {
        if (is_wanted(node->name())) matches.push_back({node});
      }
    }
  }
  return matches;
}

// Returns the node's name in `name`, `^name` or `name:1`, or "" if `text` is none of these.
std::string_view BareName(std::string_view text) {
  if (text.starts_with('^')) text.remove_prefix(1);
  const bool is_name = std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_./->:").find(letter) != std::string_view::npos;
  });
  return is_name && text != "_" ? text.substr(0, text.find(':')) : "";
}

// Returns the nodes that have the name `text`. If there are none and `text` is not an op, returns
// those whose name holds it.
std::vector<Match> NamedNodes(const Model& model, std::string_view text) {
  const std::string_view wanted = BareName(text);
  if (wanted.empty()) return {};
  std::vector<Match> exact =
      NodesByName(model, [&](std::string_view name) { return name == wanted; });
  if (!exact.empty() || model.ops().Find(wanted) != nullptr) return exact;
  return NodesByName(
      model, [&](std::string_view name) { return name.find(wanted) != std::string_view::npos; });
}

Json Query(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Model& model = document.analysis().model();
  const std::string& text = StringMember(params, "pattern");
  SearchResult result{.matches = NamedNodes(model, text)};
  std::optional<Pattern> pattern;  // It owns the labels of the captures.
  std::vector<std::string> warnings;
  const auto has_op = [&](const Model::TypeUse& use) {
    return use.nodes > 0 && use.type->op_name == text;
  };
  if (result.matches.empty()) {
    result = Search(pattern.emplace(text), model, kMaxMatches, session.interrupt());
    warnings = SearchWarnings(*pattern, model);
  } else if (std::ranges::any_of(model.types(), has_op)) {
    // TensorFlow names the first node of an op after that op.
    std::erase_if(result.matches, [&](const Match& match) { return match.node->op() == text; });
    const SearchResult by_op = Search(pattern.emplace(text), model, SIZE_MAX, session.interrupt());
    result.matches.insert(result.matches.end(), by_op.matches.begin(), by_op.matches.end());
  }
  if (result.matches.size() > kMaxMatches) {
    result.omitted = result.matches.size() - kMaxMatches;
    result.matches.resize(kMaxMatches);
  }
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
  if (result.gave_up) warnings.emplace_back(kSearchGaveUp);
  return {{"matches", std::move(matches)}, {"omitted", result.omitted}, {"warnings", warnings}};
}

Json LocateLog(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const LocateResult result = Locate(document.analysis().model(), StringMember(params, "log"));
  Json matches = Json::array();
  SourceLines sources = SourceLinesOf(document);
  for (const Located& found : result.places) {
    matches.push_back(
        ToMatch(document, found.node, found.function, SpanOf(found), Summarize(found)));
    matches.back()["mention"] = found.mention;
    matches.back()["remark"] = found.remark.empty() ? Json() : Json(found.remark);
    matches.back()["guess"] = found.is_guess;
    const auto source = found.node != nullptr ? sources.Of(*found.node) : std::nullopt;
    matches.back()["source"] = source ? SourceJson(*source) : Json();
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
