#include "core/names/reachable_functions.h"

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/names/name_sites.h"

namespace graphdef {
namespace {

// Returns the function's `api_implements` attr, or "". Grappler may replace a function with another
// that has the same value, such as Keras's cuDNN version of an LSTM.
std::string InterfaceOf(const Function& function) {
  const Model& model = *function.scope.model;
  for (const Block* block : model.FieldsOf(*function.scope.container, "attr")) {
    const Tree tree = model.document().Parse(*block);
    if (tree.field().Child("key").String() == "api_implements") {
      return tree.field().Child("value").Child("s").String();
    }
  }
  return "";
}

}  // namespace

std::vector<const Function*> ReachableFunctions(const Graph& graph, std::vector<const Block*> roots,
                                                const std::vector<std::string_view>& names) {
  const Model& model = *graph.scope.model;
  std::unordered_map<std::string, std::vector<const Block*>> gradients;
  for (const Container* library : graph.libraries) {
    for (const Block* block : model.FieldsOf(*library, "gradient")) {
      const Tree tree = model.document().Parse(*block);
      gradients[tree.field().Child("function_name").String()].push_back(block);
    }
  }

  std::unordered_map<std::string, std::vector<const Function*>> implementations;
  for (const Function* function : graph.functions) {
    if (std::string interface = InterfaceOf(*function); !interface.empty()) {
      implementations[std::move(interface)].push_back(function);
    }
  }

  std::unordered_set<std::string_view> reached;
  const auto add = [&](const std::vector<const Block*>& blocks) {
    roots.insert(roots.end(), blocks.begin(), blocks.end());
  };
  const auto enter = [&](const Function& function) {
    if (!reached.insert(function.name()).second) return;
    add(CallingBlocks(function.scope));
    add(model.FieldsOf(*function.scope.container, "attr"));
    add(gradients[std::string(function.name())]);
  };
  const auto reach = [&](std::string_view name) {
    const Function* function = graph.FindFunction(name);
    if (function == nullptr || reached.contains(name)) return;
    enter(*function);
    for (const Function* other : implementations[InterfaceOf(*function)]) enter(*other);
  };
  for (const std::string_view name : names) reach(name);
  while (!roots.empty()) {
    const Block* block = roots.back();
    roots.pop_back();
    ForEachSite(model, *block, [&](const NameSite& site) {
      if (site.kind == NameKind::kFunction && site.role == NameSite::kUse) reach(site.name);
    });
  }

  std::vector<const Function*> functions;
  for (const Function* function : graph.functions) {
    if (reached.contains(function->name())) functions.push_back(function);
  }
  return functions;
}

std::vector<const Block*> CallingBlocks(const Scope& scope) {
  std::vector<const Block*> blocks;
  for (const Node* node : scope.nodes) {
    if (node->type->refers_to_functions() || node->damaged) blocks.push_back(node->block);
  }
  return blocks;
}

}  // namespace graphdef
