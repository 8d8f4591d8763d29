#include "core/graph/object_graph.h"
#include "core/rules/rule_kit.h"
#include "core/support/digraph.h"

namespace graphdef::rules::object_cycle {
namespace {

constexpr size_t kMaxNotes = 12;

void CheckContainer(const Container& container, RuleContext& context) {
  if (container.role() != MessageRole::kObjectGraph) return;
  const std::vector<SavedObject>& objects = context.ObjectsOf(container);
  if (const auto first = std::ranges::find_if(objects, &SavedObject::lacks_captures);
      first != objects.end()) {
    context
        .Report(first->anchor,
                fmt::format("the functions capture too many inputs, so cycles through the captures "
                            "of {} are not checked, starting with this one",
                            Counted(std::ranges::count_if(objects, &SavedObject::lacks_captures),
                                    "object")))
        .AsLimitNotice();
  }
  Digraph graph;
  std::vector<std::pair<size_t, const ObjectEdge*>> edges;
  for (size_t id = 0; id < objects.size(); ++id) {
    graph.AddVertex();
    for (const ObjectEdge& edge : objects[id].dependencies) {
      if (edge.target < 0 || edge.target >= std::ssize(objects)) continue;
      graph.AddEdge(edge.target);
      edges.emplace_back(id, &edge);
    }
  }
  for (const std::vector<uint32_t>& cycle : graph.Cycles(context.interrupt())) {
    const auto path_at = [&](size_t i) {
      return ObjectPath(objects, edges[cycle[i % cycle.size()]].first);
    };
    Finding& finding = context.Report(
        edges[cycle.back()].second->span,
        "each of these objects must be loaded after the next: " + CyclePath(cycle.size(), path_at));
    for (size_t i = 0; i + 1 < std::min(cycle.size(), kMaxNotes); ++i) {
      finding.WithNote(
          edges[cycle[i]].second->span,
          fmt::format("{} needs {}", Printable(path_at(i)), Printable(path_at(i + 1))));
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "object-cycle",
    .summary = "A SavedModel's objects cannot be loaded in any order.",
    .remedy = {.help = "remove one of the dependencies on the cycle, or export the model again"},
    .explanation =
        "The `children` of objects may form cycles, but the objects that must be loaded before "
        "another may not. Those are an object's `dependencies`, a function's captured inputs, a "
        "resource's `_create_resource`, and a slot variable's optimizer and original variable.",
    .example = R"(object_graph_def {
  nodes { children { node_id: 1 local_name: "layer" } dependencies { node_id: 1 } }
  nodes { dependencies { node_id: 0 } }
}
)",
    .check_container = CheckContainer,
};

}  // namespace graphdef::rules::object_cycle
