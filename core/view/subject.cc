#include "core/view/subject.h"

#include <string>

namespace graphdef {

Subject DefaultSubject(const Model& model) {
  const Graph* graph = model.main_graph();
  if (graph == nullptr) return {};
  const bool only_functions = graph->scope.nodes.empty() && !graph->functions.empty();
  return {.scope = only_functions ? &graph->functions[0]->scope : &graph->scope};
}

Subject SubjectAt(const Model& model, Offset offset) {
  const Document& document = model.document();
  if (document.size() == 0) return DefaultSubject(model);
  // The newline after a node's closing brace belongs to the next block, so a cursor at the end of a
  // line is moved back by one byte.
  const std::string next = document.Text({offset, offset + 1});
  if (offset > 0 && (next.empty() || next == "\n" || next == "\r")) --offset;

  const Block& block = document.BlockAt(offset);
  if (const Node* node = model.NodeOf(block)) return {node->scope, node};
  const Scope* scope = model.ScopeOf(*block.after);
  if (scope == nullptr || (scope->nodes.empty() && scope->function == nullptr)) {
    return DefaultSubject(model);
  }
  return {.scope = scope};
}

}  // namespace graphdef
