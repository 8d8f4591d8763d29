#include "core/graph/dependents.h"

#include "core/graph/edges.h"

namespace graphdef {

Dependents::Dependents(const Node& root) : scope_(*root.scope), found_(scope_.nodes.size()) {
  found_[root.position] = true;
  pending_.push(root.position);
}

bool Dependents::Contains(const Node& node) {
  while (!found_[node.position] && !pending_.empty()) {
    if (is_in_file_order_ && visited_ >= kTrusted && pending_.top() > node.position) break;
    const Node& producer = *scope_.nodes[pending_.top()];
    pending_.pop();
    ++visited_;
    for (const Reference* use = producer.symbol->first_use; use != nullptr; use = use->next_use) {
      const Node& consumer = *use->user;
      if (use->kind == ReferenceKind::kColocation || use->target() != &producer ||
          consumer.damaged || IsBackEdge(*use) || found_[consumer.position]) {
        continue;
      }
      is_in_file_order_ &= consumer.position > producer.position;
      found_[consumer.position] = true;
      pending_.push(consumer.position);
    }
  }
  return found_[node.position];
}

}  // namespace graphdef
