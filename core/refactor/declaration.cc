#include "core/refactor/declaration.h"

#include <algorithm>

#include "core/names/lookup.h"

namespace graphdef::refactor {

std::string Request::Text(std::string_view key) const {
  const auto found = arguments.find(key);
  return found == arguments.end() || found->second.empty() ? "" : found->second.back();
}

std::vector<std::string> Request::List(std::string_view key) const {
  return Has(key) ? arguments.at(key) : std::vector<std::string>();
}

std::shared_ptr<const ByteSource> Request::Binary(std::string_view key) const {
  return binaries.contains(key) ? binaries.at(key) : nullptr;
}

const Scope& Request::scope() const {
  const std::string name = Text("function");
  return ScopeNamed(graph, name.empty() ? std::nullopt : std::optional(name));
}

const Function& Request::function() const { return FunctionNamed(graph, Text("function")); }

const Node& Request::node_at_cursor() const {
  if (!cursor) throw InputError("no node was named");
  const Node* node = analysis.model().NodeOf(analysis.document().BlockAt(*cursor));
  if (node == nullptr) throw InputError("the cursor is not in a node");
  return *node;
}

Refactoring Perform(const Declaration& declaration, const Request& request) {
  try {
    return declaration.run(request);
  } catch (const UnsafeEdit& unsafe) {
    if (!request.force) throw;
    Refactoring result = *unsafe.result;
    result.notes.push_back(std::string("forced, although ") + unsafe.what());
    return result;
  }
}

bool Declaration::HasParameter(std::string_view key) const {
  return std::ranges::count(parameters, key, &Parameter::key) > 0;
}

const Node* IntactNodeAt(const Model& model, Offset cursor) {
  const Node* node = model.NodeOf(model.document().BlockAt(cursor));
  return node != nullptr && !node->damaged ? node : nullptr;
}

}  // namespace graphdef::refactor
