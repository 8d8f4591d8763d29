#include "core/names/lookup.h"

#include <fmt/core.h>

#include "core/graph/fetches.h"
#include "core/graph/model.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {

std::string_view LikelyNodeName(const Scope& scope, std::string_view name) {
  Speller whole(name);
  for (const Node* node : scope.nodes) whole.Consider(node->name());
  if (!whole.best().empty()) return whole.best();
  // Python code names a node `probs`, and TensorFlow makes that `head/probs` or `head/probs_1`.
  for (const Node* node : scope.nodes) {
    std::string_view last = node->name().substr(node->name().rfind('/') + 1);
    if (!last.starts_with(name)) continue;
    last.remove_prefix(name.size());
    if (last.empty() ||
        (last[0] == '_' && last.find_first_not_of("0123456789", 1) == std::string_view::npos)) {
      return node->name();
    }
  }
  return "";
}

InputError NoSuchNode(const Scope& scope, std::string_view name, std::string_view role) {
  return InputError{fmt::format("no node is named {}{}{}", Quoted(name), role,
                                DidYouMean(LikelyNodeName(scope, name)))};
}

const Node& NodeNamed(const Scope& scope, std::string_view name, std::string_view role) {
  if (const Node* node = scope.FindNode(name)) return *node;
  if (const Node* node = FindEndpointNode(scope, name)) return *node;
  throw NoSuchNode(scope, name, role);
}

const Function& FunctionNamed(const Graph& graph, std::string_view name) {
  if (const Function* function = graph.FindFunction(name)) return *function;
  Speller speller(name);
  std::vector<std::string> names;
  for (const Function* function : graph.functions) {
    speller.Consider(function->name());
    names.push_back(Quoted(function->name()));
  }
  const std::string hint = !speller.best().empty() ? DidYouMean(speller.best())
                           : names.empty()         ? "; the file has no functions"
                                                   : "; the file has " + Joined(names);
  throw InputError(fmt::format("no function is named {}{}", Quoted(name), hint));
}

const Scope& ScopeNamed(const Graph& graph, const std::optional<std::string>& function) {
  if (function) return FunctionNamed(graph, *function).scope;
  const bool is_function_file = graph.scope.model->document().kind() == FileKind::kFunction;
  return is_function_file && !graph.functions.empty() ? graph.functions.front()->scope
                                                      : graph.scope;
}

}  // namespace graphdef
