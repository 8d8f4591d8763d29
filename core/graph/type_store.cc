#include "core/graph/type_store.h"

#include <algorithm>

#include "core/graph/ports.h"

namespace graphdef {

const NodeType& TypeStore::Intern(const Graph& graph, const ParsedNode& node,
                                  std::span<const Attr* const> attrs) {
  KnownType* type = types_.Find(node.type_hash, [&](const KnownType& known) {
    return known.op_name == node.op && known.device == node.device &&
           std::ranges::equal(known.attrs, attrs) &&
           (known.origin == OpOrigin::kRegistered || known.graph == &graph);
  });
  if (type != nullptr) return *type;
  auto op = ops_by_name_.find(node.op);
  if (op == ops_by_name_.end()) op = ops_by_name_.emplace(Keep(node.op), ops_.Find(node.op)).first;
  type = &arena_.New<KnownType>();
  type->graph = &graph;
  type->op_name = op->first;
  type->device = Keep(node.device);
  const std::span<const Attr*> kept_attrs = arena_.NewArray<const Attr*>(attrs.size());
  std::ranges::copy(attrs, kept_attrs.begin());
  type->attrs = kept_attrs;
  type->id = uses_.size();
  type->op = op->second;
  if (type->op != nullptr) {
    type->origin = OpOrigin::kRegistered;
    DeriveFacts(*type, arena_);
  } else {
    unregistered_.push_back(type);
    Resolve(*type);
  }
  uses_.push_back({type});
  types_.Insert(node.type_hash, type);
  return *type;
}

void TypeStore::ResolveAgain(std::span<const Graph* const> graphs) {
  for (KnownType* type : unregistered_) {
    if (std::find(graphs.begin(), graphs.end(), type->graph) == graphs.end()) type->graph = nullptr;
    Resolve(*type);
  }
}

void TypeStore::Resolve(KnownType& type) {
  type.callee = type.graph != nullptr ? type.graph->FindFunction(type.op_name) : nullptr;
  type.origin = type.callee != nullptr ? OpOrigin::kFunction : OpOrigin::kUnknown;
  const bool is_checkable = type.callee != nullptr && !type.callee->signature_damaged &&
                            !HasTooManyAttrs(type.callee->signature);
  type.op = is_checkable ? &type.callee->signature : nullptr;
  if (type.callee == nullptr && type.graph != nullptr && type.graph->meta_graph != nullptr) {
    const auto& declared = type.graph->meta_graph->declared_ops;
    if (const auto it = declared.find(type.op_name); it != declared.end()) {
      type.op = &it->second;
      type.origin = OpOrigin::kDeclaredInFile;
    }
  }
  DeriveFacts(type, arena_);
}

}  // namespace graphdef
