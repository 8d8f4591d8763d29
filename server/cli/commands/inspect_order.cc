#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/inspect/dependency_order.h"
#include "core/names/lookup.h"
#include "core/support/input_error.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

struct Items {
  std::vector<std::string> names;
  Dependencies dependencies;
};

Items NodesOf(const Scope& scope) {
  Items items{.dependencies = NodeDependencies(scope)};
  for (const Node* node : scope.nodes) items.names.emplace_back(node->name());
  return items;
}

Items FunctionsOf(const Graph& graph) {
  Items items{.dependencies = FunctionDependencies(graph)};
  for (const Function* function : graph.functions) items.names.emplace_back(function->name());
  return items;
}

Items ObjectsOf(const Model& model, const Graph& graph) {
  if (graph.meta_graph == nullptr || graph.meta_graph->object_graph == nullptr) {
    throw InputError("the file has no object_graph_def, which tf.saved_model.save writes");
  }
  const std::vector<SavedObject> objects = ReadObjectGraph(model, *graph.meta_graph->object_graph);
  Items items{.dependencies = ObjectDependencies(objects)};
  for (int64_t id = 0; id < std::ssize(objects); ++id) {
    items.names.push_back(fmt::format("{} {}", id, ObjectPath(objects, id)));
  }
  return items;
}

Items ChosenItems(const Arguments& arguments, const Input& input) {
  const std::string kind = arguments.Value("--of");
  if (kind == "nodes")
    return NodesOf(ScopeNamed(MainGraph(input), arguments.Optional("--function")));
  if (arguments.Has("--function")) throw InputError("--function can only be used with --of nodes");
  if (kind == "functions") return FunctionsOf(MainGraph(input));
  return ObjectsOf(input.analysis.model(), MainGraph(input));
}

void PrintOrderAsJson(const Items& items, const DependencyOrder& result) {
  const auto names_of = [&](const std::vector<uint32_t>& list) {
    OrderedJson names = OrderedJson::array();
    for (const uint32_t item : list) names.push_back(items.names[item]);
    return names;
  };
  OrderedJson cycles = OrderedJson::array();
  for (const std::vector<uint32_t>& cycle : result.cycles) cycles.push_back(names_of(cycle));
  OrderedJson left_over = OrderedJson::array();
  for (const uint32_t item : result.left_over) {
    left_over.push_back(
        {{"name", items.names[item]}, {"dependencies", names_of(items.dependencies[item])}});
  }
  PrintJson({{"order", names_of(result.order)}, {"cycles", cycles}, {"left_over", left_over}});
}

void PrintOrderAsText(const Items& items, const DependencyOrder& result) {
  const auto joined = [&](const std::vector<uint32_t>& list, std::string_view separator) {
    std::string text;
    for (const uint32_t item : list) {
      text.append(text.empty() ? "" : separator).append(Shown(items.names[item]));
    }
    return text;
  };
  for (const std::vector<uint32_t>& cycle : result.cycles) {
    Print(fmt::format("cycle: {} -> {}\n", joined(cycle, " -> "), Shown(items.names[cycle[0]])));
  }
  for (const uint32_t item : result.left_over) {
    const std::vector<uint32_t>& needs = items.dependencies[item];
    Print(fmt::format("left over: {}{}{}\n", Shown(items.names[item]), needs.empty() ? "" : " -> ",
                      joined(needs, ", ")));
  }
  for (const uint32_t item : result.order) Print(Shown(items.names[item]) + "\n");
}

int PrintOrder(const Arguments& arguments) {
  const Items items = ChosenItems(arguments, OpenGraphArgument(arguments));
  const DependencyOrder result = OrderByDependency(items.dependencies);
  if (WantsJson(arguments)) {
    PrintOrderAsJson(items, result);
  } else {
    PrintOrderAsText(items, result);
  }
  return result.cycles.empty() ? kExitClean : kExitFindings;
}

void DeclareOrder(Verbs& verbs) {
  AsksAboutGraph(verbs.Add("inspect order",
                           "List nodes, functions or saved objects, dependencies first",
                           PrintOrder))
      .Choice("--of", {"nodes", "functions", "objects"}, "What to put in order")
      .Option("--function", "NAME", "Order the nodes of this function's body")
      .Details(
          "If there is a cycle, it is printed first, followed by the items that could not be "
          "ordered (`left over`): those on the cycle and all that they depend on. The exit status "
          "is then 1.")
      .Example("inspect order --of functions saved_model.pbtxt");
}

}  // namespace

extern const Command kInspectOrder{DeclareOrder};

}  // namespace graphdef::commands
