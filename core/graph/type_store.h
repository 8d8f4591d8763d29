// Interns NodeTypes: nodes with the same op, device and attrs share one.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/node_reader.h"

namespace graphdef {

class TypeStore {
 public:
  TypeStore(const Document& document, const OpRegistry& ops, Arena& arena)
      : document_(document), ops_(ops), arena_(arena) {}

  const NodeType& Intern(const Graph& graph, const ParsedNode& node,
                         std::span<const Attr* const> attrs);
  void Prefetch(const ParsedNode& node) const { types_.Prefetch(node.type_hash); }
  void CountUse(const NodeType& type, int change) { uses_[type.id].nodes += change; }

  // Resolves the op of every type whose op is not in the registry. Call it after the library's
  // functions or the `stripped_op_list` have changed.
  void ResolveAgain(std::span<const Graph* const> graphs);

  std::span<const Model::TypeUse> uses() const { return uses_; }

  // Returns a view of `text` that stays valid across edits, copying the text if necessary.
  std::string_view Keep(std::string_view text) {
    return document_.IsPermanent(text) ? text : arena_.Copy(text);
  }

 private:
  struct KnownType : NodeType {
    const Graph* graph = nullptr;  // Null after the graph has been removed.
  };

  const Attr* FirstWithSameText(const Attr* attr);
  const NodeType* BaseOf(const KnownType& type);
  void Resolve(KnownType& type);

  const Document& document_;
  const OpRegistry& ops_;
  Arena& arena_;
  std::unordered_map<std::string_view, const OpDef*> ops_by_name_;  // Null for an unregistered op.
  InternTable<KnownType> types_;
  InternTable<const Attr> attrs_with_tensors_;
  std::vector<const Attr*> public_attrs_;  // reused, to avoid allocations
  std::vector<KnownType*> unregistered_;
  NodeType blank_;  // A placeholder for id 0, which no node's type has.
  std::vector<Model::TypeUse> uses_ = {{&blank_}};
};

}  // namespace graphdef
