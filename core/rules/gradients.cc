#include "core/rules/gradients.h"

namespace graphdef::rules {

std::vector<Gradient> GradientsOf(const Graph& graph) {
  const Model& model = *graph.scope.model;
  std::vector<Gradient> gradients;
  for (const Container* library : graph.libraries) {
    for (const Block* block : model.FieldsOf(*library, "gradient")) {
      if (block->damaged) continue;
      const Tree tree = model.document().Parse(*block);
      const auto read = [&](std::string_view name) {
        const Field field = tree.field().Child(name);
        return Gradient::Name{field.String(),
                              field ? field.value_span() : tree.field().name_span()};
      };
      gradients.push_back({read("function_name"), read("gradient_func")});
    }
  }
  return gradients;
}

}  // namespace graphdef::rules
