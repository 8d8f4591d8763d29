// The nodes that both meta graphs have, and that have joined or left a collection. A node that was
// added or removed is told as a change of the graph.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/diff/areas.h"
#include "core/graph/fetches.h"
#include "core/graph/name_syntax.h"
#include "core/text/quote.h"

namespace graphdef::diff {
namespace {

constexpr size_t kMostNamedMembers = 3;

// By the collection's key, where it lists each tensor.
using Collections = std::map<std::string, std::map<Edge, Span>>;

Collections PairedMembersOf(const Side& side) {
  Collections collections;
  for (const Endpoint& endpoint : EndpointsAround(side.graph)) {
    if (endpoint.place != Endpoint::kCollection &&
        (endpoint.place != Endpoint::kVariable || endpoint.key != "variable_name")) {
      continue;
    }
    const uint32_t vertex = side.VertexOf(FindEndpointNode(side.graph.scope, endpoint.text));
    if (vertex == kNoVertex || side.partner[vertex] == kNoVertex) continue;
    const uint32_t port = std::max(ParseInput(endpoint.text, /*in_function=*/false).index, 0);
    collections[endpoint.owner].try_emplace({vertex, port}, endpoint.span);
  }
  return collections;
}

}  // namespace

void AddCollectionChanges(GraphPair& pair, std::vector<Change>& changes) {
  // A signature does not depend on collections, apart from the init op, which is compared with it.
  for (const int side : {kOld, kNew}) {
    if (!pair[side].is_whole || pair[side].graph.meta_graph == nullptr) return;
  }
  std::array collections = {PairedMembersOf(pair[kOld]), PairedMembersOf(pair[kNew])};
  for (const int side : {kOld, kNew}) {
    for (const auto& [key, members] : collections[side]) {
      const std::map<Edge, Span>& others = collections[1 - side][key];
      Change change{.area = Area::kOther, .kind = "collection"};
      std::optional<Place>& place = side == kOld ? change.old_place : change.new_place;
      std::vector<std::string> names;
      for (const auto& [tensor, span] : members) {
        if (others.contains({pair[side].partner[tensor.from], tensor.port})) continue;
        if (!place) place = Place{span};
        names.push_back(Describe(pair[side], tensor));
      }
      if (names.empty()) continue;
      change.message =
          fmt::format("the collection {} {} has {}", Quoted(key),
                      side == kOld ? "no longer" : "now", Joined(names, ", ", kMostNamedMembers));
      changes.push_back(std::move(change));
    }
  }
}

}  // namespace graphdef::diff
