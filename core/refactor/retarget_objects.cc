#include "core/refactor/retarget_objects.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/rewrite/older_forms.h"

namespace graphdef::refactor {
namespace {

constexpr std::string_view kEmptyObject =
    R"(user_object { identifier: "_generic_user_object" version { producer: 1 min_consumer: 1 } })";

// Maps the name of each gradient function to its entries in `registered_gradients`.
std::multimap<std::string, const Block*> RegisteredGradients(const Graph& graph) {
  const Model& model = *graph.scope.model;
  std::multimap<std::string, const Block*> entries;
  for (const Container* library : graph.libraries) {
    for (const Block* block : model.FieldsOf(*library, "registered_gradients")) {
      const Tree tree = model.document().Parse(*block);
      entries.emplace(tree.field().Child("gradient_func").String(), block);
    }
  }
  return entries;
}

}  // namespace

size_t RemoveCapturingGradients(const Analysis& analysis, const Graph& graph, EditSet& edits) {
  if (graph.meta_graph == nullptr || graph.meta_graph->object_graph == nullptr ||
      !RefusesCapturedTensors(*analysis.options().targets.front().releases.front())) {
    return 0;
  }
  const Model& model = analysis.model();
  const Container& objects = *graph.meta_graph->object_graph;
  std::map<int64_t, const Block*> captured;  // Keyed by the object's index.
  int64_t index = 0;
  for (const Block* block : model.FieldsOf(objects, "nodes")) {
    const Tree tree = model.document().Parse(*block);
    if (tree.field().Child("captured_tensor")) captured[index] = block;
    ++index;
  }

  const std::multimap<std::string, const Block*> gradients = RegisteredGradients(graph);
  std::map<std::string, const Block*> capturing;  // Keyed by the function's name.
  for (const Block* block : model.FieldsOf(objects, "concrete_functions")) {
    const Tree tree = model.document().Parse(*block);
    const std::string name = tree.field().Child("key").String();
    for (const Field input : tree.field().Child("value").children("bound_inputs")) {
      if (!captured.contains(input.Int())) continue;
      if (!gradients.contains(name)) return 0;  // The model's results may need the tensor.
      capturing[name] = block;
    }
  }

  for (const auto& [name, block] : capturing) edits.Remove(*block);
  for (const auto& [name, block] : gradients) {
    if (capturing.contains(name)) edits.Remove(*block);
  }
  // An object is known by its index, so it cannot be removed.
  for (const auto& [id, block] : captured) {
    const Tree tree = model.document().Parse(*block);
    edits.SetContents(tree.field(), kEmptyObject);
  }
  return capturing.size();
}

}  // namespace graphdef::refactor
