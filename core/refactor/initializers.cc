#include "core/refactor/initializers.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/graph/fetches.h"

namespace graphdef::refactor {
namespace {

using Nodes = std::vector<const Node*>;

// If any variable or table in `state` is kept, all of `nodes` should be kept too.
struct Initializer {
  Nodes state;
  Nodes nodes;
};

bool IsStaticTable(const Node& node) {
  return node.op() == "HashTable" || node.op() == "HashTableV2";
}

// Returns an Initializer for each VariableDef in the collections. A VariableDef is usable only if
// all the nodes that it names are kept. The first of them is the variable itself.
std::vector<Initializer> OfListedVariables(const Graph& graph) {
  std::vector<Initializer> variables;
  Span last;
  for (const Block* block : GraphLevelBlocks(graph)) {
    ForEachSite(*graph.scope.model, *block, [&](const NameSite& site) {
      if (site.serialized != LayoutOfCollection("variables")) return;
      const Node* node = graph.scope.FindNode(site.name);
      if (node == nullptr) return;
      if (site.span() != last) variables.push_back({.state = {node}, .nodes = {}});
      last = site.span();
      variables.back().nodes.push_back(node);
    });
  }
  return variables;
}

// Whether `node` initializes the variable or table `state`. TensorFlow names a variable's
// initializer `VARIABLE/Assign`.
bool Initializes(const Node& node, const Node& state) {
  if (IsStaticTable(state)) {
    return node.op().starts_with("InitializeTable") || node.op().starts_with("LookupTableImport");
  }
  return IsVariableOp(state.op()) && IsAssignOp(node.op()) &&
         node.name() == std::string(state.name()) + "/Assign";
}

// Whether `endpoint` names the init op, the one node that TensorFlow runs to initialize a loaded
// SavedModel.
bool IsMainOp(const Endpoint& endpoint) {
  return endpoint.owner == "saved_model_main_op" || endpoint.owner == "legacy_init_op" ||
         endpoint.owner == "__saved_model_init_op";
}

std::vector<Initializer> InitializersOf(const Scope& scope) {
  std::vector<Initializer> all = OfListedVariables(*scope.graph);
  std::unordered_set<const Node*> listed;
  for (const Initializer& variable : all) listed.insert(variable.state.front());

  // tf.saved_model.save writes no variables collection, so only the saver can restore its
  // variables.
  Initializer saver;
  Initializer main_op;
  for (const Endpoint& endpoint : EndpointsAround(*scope.graph)) {
    const Node* node = FindEndpointNode(scope, endpoint.text);
    if (node == nullptr) continue;
    if (endpoint.place == Endpoint::kSaver) saver.nodes.push_back(node);
    if (IsMainOp(endpoint)) main_op.nodes.push_back(node);
  }
  for (const Node* node : scope.nodes) {
    if (IsStaticTable(*node)) main_op.state.push_back(node);
    if (IsVariableOp(node->op()) && !listed.contains(node)) saver.state.push_back(node);
    const Node* state = node->input_count > 0 ? node->inputs().front().target() : nullptr;
    if (state != nullptr && Initializes(*node, *state)) all.push_back({{state}, {node}});
  }
  all.push_back(std::move(saver));
  all.push_back(std::move(main_op));
  return all;
}

bool IsNeeded(const Initializer& initializer, const Cut& cut) {
  return std::ranges::any_of(initializer.state,
                             [&](const Node* node) { return cut.kept().Has(*node); });
}

}  // namespace

void KeepInitializers(Cut& cut) {
  std::vector<Initializer> initializers = InitializersOf(cut.scope());
  std::unordered_map<const Node*, std::vector<Initializer*>> by_state;
  Nodes pending;
  for (Initializer& initializer : initializers) {
    for (const Node* state : initializer.state) {
      by_state[state].push_back(&initializer);
      if (cut.kept().Has(*state)) pending.push_back(state);
    }
  }
  while (!pending.empty()) {
    const auto found = by_state.find(pending.back());
    pending.pop_back();
    if (found == by_state.end()) continue;
    for (Initializer* initializer : found->second) {
      // An initializer may read another variable, whose own initializer must then be kept too.
      for (const Node* node : std::exchange(initializer->nodes, {})) {
        std::ranges::copy(cut.Keep(node->name()), std::back_inserter(pending));
      }
    }
  }
}

bool LosesInitializers(const Cut& cut) {
  const auto is_gone = [&](const Node* node) {
    return !cut.kept().Has(*node) && !cut.IsReplaced(*node);
  };
  return std::ranges::any_of(InitializersOf(cut.scope()), [&](const Initializer& initializer) {
    return IsNeeded(initializer, cut) && std::ranges::any_of(initializer.nodes, is_gone);
  });
}

}  // namespace graphdef::refactor
