#include "core/features/hover/use_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/graph/edges.h"
#include "core/graph/endpoints.h"
#include "core/graph/model.h"
#include "core/graph/returns.h"

namespace graphdef {
namespace {

Card::Row Consumers(const Symbol& symbol) {
  Card::Row row{.label = "Consumers"};
  const Node* previous = nullptr;
  for (const Reference* use : UsesOf(symbol)) {
    if (use->kind == ReferenceKind::kColocation || use->user == previous) continue;
    previous = use->user;
    if (!row.Admit()) continue;
    Card::Item item{std::string(use->user->name()), use->is_control() ? "(control)" : ""};
    if (item.code.empty()) item.note = "a node without a name";
    row.items.push_back(std::move(item));
  }
  return row;
}

Card::Row ReturnedAs(const Function& function, std::string_view name) {
  Card::Row row{.label = "Returned as"};
  for (const Return& entry : ReturnsOf(function)) {
    if (entry.superseded || ParseInput(entry.value, /*in_function=*/true).name != name) continue;
    if (row.Admit()) row.items.push_back({entry.key, entry.is_control ? "(control)" : ""});
  }
  return row;
}

std::vector<Card::Row> EndpointRows(const Model& model, const MetaGraph& meta_graph,
                                    std::string_view name) {
  Card::Row inputs{.label = "Signature input"};
  Card::Row outputs{.label = "Signature output"};
  Card::Row others{.label = "Named in"};
  const auto add = [](Card::Row& row, std::string code) {
    const bool repeats = !row.items.empty() && row.items.back().code == code;
    if (!repeats && row.Admit()) row.items.push_back({std::move(code)});
  };
  for (const Block* block : model.FieldsOf(*meta_graph.container)) {
    // A collection can be large, and searching its text is much faster than parsing it.
    const bool is_collection =
        block->field() != nullptr && block->field()->name == "collection_def";
    if (is_collection && model.document().TextOf(*block).find(name) == std::string_view::npos) {
      continue;
    }
    for (const Endpoint& endpoint : EndpointsOf(model, *block)) {
      if (ParseInput(endpoint.text, /*in_function=*/false).name != name) continue;
      switch (endpoint.place) {
        case Endpoint::kSignatureInput:
        case Endpoint::kSignatureOutput:
          add(endpoint.place == Endpoint::kSignatureInput ? inputs : outputs,
              fmt::format("{} of {}", endpoint.key, endpoint.owner));
          break;
        case Endpoint::kCollection:
        case Endpoint::kVariable:
          add(others, "collection " + endpoint.owner);
          break;
        case Endpoint::kSaver:
          add(others, "saver_def." + endpoint.key);
          break;
        case Endpoint::kAsset:
          add(others, "asset_file_def");
          break;
      }
    }
  }
  return {std::move(inputs), std::move(outputs), std::move(others)};
}

}  // namespace

void AddUseRows(const Scope& scope, const Symbol& symbol, Card& card) {
  std::vector<Card::Row> rows;
  if (scope.function != nullptr) {
    rows.push_back(ReturnedAs(*scope.function, symbol.name()));
  } else if (scope.graph->meta_graph != nullptr) {
    rows = EndpointRows(*scope.model, *scope.graph->meta_graph, symbol.name());
  }
  rows.push_back(Consumers(symbol));
  if (std::ranges::all_of(rows, [](const Card::Row& row) { return row.items.empty(); })) {
    rows.back().items.push_back({.note = "no node"});
  }
  std::ranges::move(rows, std::back_inserter(card.rows));
}

}  // namespace graphdef
