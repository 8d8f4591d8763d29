// `inspect important-ops` and `inspect colocation`, which mirror the methods of Grappler's Item.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/graph/colocation.h"
#include "core/inspect/grappler_item.h"
#include "core/names/lookup.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

void PrintNames(const std::vector<const Node*>& nodes, std::string_view indent = "") {
  for (const Node* node : nodes) Print(fmt::format("{}{}\n", indent, Shown(node->name())));
}

int PrintImportantOps(const Arguments& arguments) {
  const Input input = OpenGraphArgument(arguments);
  const Graph& graph = MainGraph(input);
  std::vector<std::string> fetches = arguments.Values("--fetch");
  if (fetches.empty()) {
    fetches = DeclaredFetches(graph);
    const std::vector<std::string>& configured = input.analysis.options().fetches;
    fetches.insert(fetches.end(), configured.begin(), configured.end());
  }
  const ImportantOps ops = FindImportantOps(graph, fetches);
  if (WantsJson(arguments)) {
    PrintJson(NamesToJson(ops.sorted));
  } else {
    PrintNames(ops.sorted);
  }
  if (ops.broken_input != nullptr) {
    PrintError(fmt::format("the list is incomplete: {} has an input {} that leads to no node",
                           Quoted(ops.broken_input->user->name()),
                           Quoted(ops.broken_input->symbol->name())));
  }
  if (!ops.unsorted.empty()) {
    PrintError(fmt::format("the list lacks {} on or behind a cycle, such as {}",
                           Counted(std::ssize(ops.unsorted), "node"),
                           Quoted(ops.unsorted.front()->name())));
  }
  return ops.broken_input == nullptr && ops.unsorted.empty() ? kExitClean : kExitFindings;
}

int PrintHardColocation(const Arguments& arguments, const Scope& scope) {
  OrderedJson json = OrderedJson::array();
  for (const std::vector<const Node*>& group : HardColocationGroups(scope)) {
    if (WantsJson(arguments)) {
      json.push_back(NamesToJson(group));
      continue;
    }
    Print(Counted(std::ssize(group), "node") + "\n");
    PrintNames(group, "  ");
  }
  if (WantsJson(arguments)) PrintJson(json);
  return kExitClean;
}

// Prints the first device conflict and returns the exit status. The merged device that was listed
// for a group is misleading if TensorFlow's placer would reject the group.
int ReportConflict(const Scope& scope, const PlacementOptions& options) {
  for (const ColocationConflict& conflict : ColocationConflicts(scope, options)) {
    if (conflict.overridden) continue;
    PrintError(fmt::format("{} and {} must share a device, but ask for {} and {}",
                           Quoted(conflict.first->name()), Quoted(conflict.second->name()),
                           Quoted(conflict.first->type->device),
                           Quoted(conflict.second->type->device)));
    return kExitFindings;
  }
  return kExitClean;
}

int PrintColocation(const Arguments& arguments) {
  const Input input = OpenGraphArgument(arguments);
  const Scope& scope = ScopeNamed(MainGraph(input), arguments.Optional("--function"));
  if (arguments.Has("--hard")) return PrintHardColocation(arguments, scope);
  const PlacementOptions& options = input.analysis.options().placement;
  OrderedJson json = OrderedJson::array();
  for (const ColocationGroup& group : ColocationGroups(scope, options)) {
    const std::string device = ToString(group.device);
    if (WantsJson(arguments)) {
      json.push_back({{"device", device}, {"nodes", NamesToJson(group.nodes)}});
      continue;
    }
    Print(fmt::format("{} on {}\n", Counted(std::ssize(group.nodes), "node"),
                      group.device.empty() ? "any device" : device));
    PrintNames(group.nodes, "  ");
  }
  if (WantsJson(arguments)) PrintJson(json);
  return ReportConflict(scope, options);
}

void DeclareItem(Verbs& verbs) {
  AsksAboutGraph(
      verbs.Add("inspect important-ops", "List the nodes that the fetches need", PrintImportantOps))
      .ListOption("--fetch", "NODE", "Use this node as a fetch, instead of the file's own fetches")
      .Details(
          "The fetches are the train_op collection, the outputs of the signatures and the `fetch` "
          "setting. Each node is listed after its inputs.")
      .Example("inspect important-ops --fetch logits graph.pbtxt");
  AsksAboutGraph(verbs.Add("inspect colocation", "List the groups of nodes that share a device",
                           PrintColocation))
      .Flag("--hard", "List Grappler's hard colocation groups, formed by ref inputs only")
      .Option("--function", "NAME", "Look in this function's body")
      .Example("inspect colocation --ignore-user-placement graph.pbtxt");
}

}  // namespace

extern const Command kInspectItem{DeclareItem};

}  // namespace graphdef::commands
