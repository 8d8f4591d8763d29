#include "core/graph/type_store.h"

#include <algorithm>
#include <iterator>

#include "core/graph/ports.h"

namespace graphdef {
namespace {

// Each NodeReader has its own object for the same text.
bool HaveSameText(const Attr* a, const Attr* b) {
  return a == b || ParsedAttr::IdentityOf(a) == ParsedAttr::IdentityOf(b);
}

}  // namespace

const NodeType& TypeStore::Intern(const Graph& graph, const ParsedNode& node,
                                  std::span<const Attr* const> attrs) {
  KnownType* type = types_.Find(node.type_hash, [&](const KnownType& known) {
    return SameName(known.op_name, node.op) && known.device == node.device &&
           std::ranges::equal(known.attrs, attrs, HaveSameText) &&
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
  for (size_t i = 0; i < attrs.size(); ++i) kept_attrs[i] = FirstWithSameText(attrs[i]);
  type->attrs = kept_attrs;
  type->op = op->second;
  if (type->op != nullptr) {
    type->origin = OpOrigin::kRegistered;
    DeriveFacts(*type, arena_, BaseOf(*type));
  } else {
    unregistered_.push_back(type);
    Resolve(*type);
  }
  type->id = uses_.size();
  uses_.push_back({type});
  types_.Insert(node.type_hash, type);
  return *type;
}

// Two tensors compare as equal if they are one object, and that must not depend on the threads that
// read them. Other values are compared in full.
const Attr* TypeStore::FirstWithSameText(const Attr* attr) {
  if (attr->value.kind != AttrKind::kTensor && attr->value.kind != AttrKind::kFunc) return attr;
  const uint32_t hash = ParsedAttr::IdentityOf(attr).Narrow();
  const Attr* first =
      attrs_with_tensors_.Find(hash, [&](const Attr& known) { return HaveSameText(&known, attr); });
  if (first == nullptr) attrs_with_tensors_.Insert(hash, attr);
  return first != nullptr ? first : attr;
}

// An op such as `_Arg` is left out, because its internal attrs decide what it gives.
const NodeType* TypeStore::BaseOf(const KnownType& type) {
  const auto is_public = [&](const Attr* attr) {
    return !attr->name.starts_with('_') || type.op->FindAttr(attr->name) != nullptr;
  };
  if (type.op_name.starts_with('_') ||
      (type.device.empty() && std::ranges::all_of(type.attrs, is_public))) {
    return nullptr;
  }
  public_attrs_.clear();
  std::ranges::copy_if(type.attrs, std::back_inserter(public_attrs_), is_public);
  const ParsedNode base{.op = type.op_name,
                        .type_hash = HashOfType(type.op_name, "", public_attrs_)};
  return &Intern(*type.graph, base, public_attrs_);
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
