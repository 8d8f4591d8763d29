#include "core/query/search.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/edges.h"
#include "core/query/matcher.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

Match MakeMatch(const Pattern& pattern, const Node& node, const query::Bindings& bindings) {
  Match match{.node = &node};
  for (const auto& [capture, subject] : bindings) {
    match.captures.push_back(
        {pattern.capture_names()[capture], subject.symbol->name(), subject.node});
  }
  return match;
}

void SearchScope(const Pattern& pattern, const Scope& scope, size_t limit,
                 const Interrupt& interrupt, SearchResult& result) {
  query::Matcher matcher(pattern.root(), scope, interrupt);
  for (const Node* node : scope.nodes) {
    interrupt.Poll();
    const std::optional<query::Bindings> bindings = matcher.Match(*node);
    if (matcher.gave_up()) break;
    if (!bindings) continue;
    if (result.matches.size() < limit) {
      result.matches.push_back(MakeMatch(pattern, *node, *bindings));
    } else {
      ++result.omitted;
    }
  }
  result.gave_up |= matcher.gave_up();
}

bool IsKnownOp(std::string_view op, const Model& model) {
  const auto defines = [&](const Graph* graph) { return graph->FindFunction(op) != nullptr; };
  const auto uses = [&](const Model::TypeUse& use) {
    return use.nodes > 0 && use.type->op_name == op;
  };
  return model.ops().Find(op) != nullptr || std::ranges::any_of(model.graphs(), defines) ||
         std::ranges::any_of(model.types(), uses);
}

const Reference* FirstUnexpandedListIn(const Model& model) {
  for (const Graph* graph : model.graphs()) {
    for (const Function* function : graph->functions) {
      if (const Reference* list = FirstUnexpandedList(function->scope)) return list;
    }
  }
  return nullptr;
}

}  // namespace

SearchResult Search(const Pattern& pattern, const Model& model, size_t limit,
                    const Interrupt& interrupt) {
  SearchResult result;
  for (const Graph* graph : model.chosen_graphs()) {
    SearchScope(pattern, graph->scope, limit, interrupt, result);
    for (const Function* function : graph->functions) {
      if (result.gave_up) return result;
      SearchScope(pattern, function->scope, limit, interrupt, result);
    }
  }
  return result;
}

std::vector<const Node*> MatchingNodes(const Pattern& pattern, const Scope& scope) {
  SearchResult result;
  SearchScope(pattern, scope, SIZE_MAX, {}, result);
  if (result.gave_up) throw InputError(std::string(kSearchGaveUp));
  std::vector<const Node*> nodes;
  nodes.reserve(result.matches.size());
  for (const Match& match : result.matches) nodes.push_back(match.node);
  return nodes;
}

std::vector<std::string> SearchWarnings(const Pattern& pattern, const Model& model) {
  std::vector<std::string> warnings;
  for (const std::string& op : pattern.op_names()) {
    if (IsKnownOp(op, model)) continue;
    Speller speller(op);
    for (const std::string_view name : model.ops().Names()) speller.Consider(name);
    warnings.push_back(fmt::format("no op is named {}{}", Quoted(op), DidYouMean(speller.best())));
  }
  if (const Reference* list = FirstUnexpandedListIn(model)) {
    warnings.push_back(fmt::format(
        "a pattern of inputs cannot match a node that a list gives more than {} inputs, such as {} "
        "in function {}",
        kMaxExpandedInputs, Quoted(list->user->name()),
        Quoted(list->user->scope->function->name())));
  }
  return warnings;
}

}  // namespace graphdef
