#include "core/graph/scope.h"

#include "core/graph/model.h"

namespace graphdef {

std::string_view Reference::output_name() const {
  return output_id == 0 ? "" : user->scope->model->OutputName(output_id);
}

const Symbol* Scope::FindSymbol(std::string_view name) const {
  return symbols.Find(HashBytes(name), [&](const Symbol& symbol) { return symbol.name() == name; });
}

const Node* Scope::FindNode(std::string_view name) const {
  const Symbol* symbol = FindSymbol(name);
  return symbol != nullptr ? symbol->node : nullptr;
}

const Function* Graph::FindFunction(std::string_view name) const {
  const auto it = functions_by_name.find(name);
  return it != functions_by_name.end() ? it->second : nullptr;
}

}  // namespace graphdef
