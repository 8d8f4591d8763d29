#include "core/graph/type_store.h"

#include <algorithm>

#include "core/graph/ports.h"

namespace graphdef {

const Attr* TypeStore::Recall(std::string_view text) const {
  const KnownAttr* known =
      attrs_.Find(HashBytes(text), [&](const KnownAttr& attr) { return attr.text == text; });
  return known != nullptr ? &known->attr : nullptr;
}

const Attr* TypeStore::InternAttr(Field entry, const Tree& tree, bool clean) {
  constexpr size_t kLongestKept = 2048;
  if (const void* recalled = entry.record().recalled) return static_cast<const Attr*>(recalled);
  const std::string_view text = tree.Text(entry.span());
  const bool keeps = clean && text.size() <= kLongestKept;
  if (const Attr* attr = keeps ? Recall(text) : nullptr) return attr;
  KnownAttr& known = arena_.New<KnownAttr>();
  known.attr = DecodeAttr(entry, arena_);
  if (keeps) {
    known.text = Keep(text);
    attrs_.Insert(HashBytes(text), &known);
  }
  return &known.attr;
}

const NodeType& TypeStore::Intern(const Graph& graph, std::string_view op, std::string_view device,
                                  const std::vector<const Attr*>& attrs) {
  uint64_t seed = device.empty() ? 0 : HashBytes(device);
  for (const Attr* attr : attrs)
    seed = seed * 0x9E3779B97F4A7C15 + reinterpret_cast<uintptr_t>(attr);
  const uint32_t hash = HashBytes(op, seed);
  KnownType* type = types_.Find(hash, [&](const KnownType& known) {
    return known.op_name == op && known.device == device &&
           std::ranges::equal(known.attrs, attrs) &&
           (known.origin == OpOrigin::kRegistered || known.graph == &graph);
  });
  if (type != nullptr) return *type;
  type = &arena_.New<KnownType>();
  type->graph = &graph;
  type->op_name = Keep(op);
  type->device = Keep(device);
  type->attrs = arena_.Copy(attrs);
  type->id = uses_.size();
  type->op = ops_.Find(op);
  if (type->op != nullptr) {
    type->origin = OpOrigin::kRegistered;
    DeriveFacts(*type, arena_);
  } else {
    unregistered_.push_back(type);
    Resolve(*type);
  }
  uses_.push_back({type});
  types_.Insert(hash, type);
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
