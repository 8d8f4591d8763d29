// Interns attrs and NodeTypes: each distinct attr is decoded once, and nodes with the same op,
// device and attrs share one NodeType.
#pragma once

#include <span>
#include <vector>

#include "core/graph/model.h"

namespace graphdef {

class TypeStore {
 public:
  TypeStore(const Document& document, const OpRegistry& ops, Arena& arena)
      : document_(document), ops_(ops), arena_(arena) {}

  const Attr* Recall(std::string_view text) const;
  // Returns the decoded attr for the map entry `entry`. `clean` means that the entry was parsed
  // without problems, so the result may be cached for Recall.
  const Attr* InternAttr(Field entry, const Tree& tree, bool clean);

  // `attrs` must be sorted by name.
  const NodeType& Intern(const Graph& graph, std::string_view op, std::string_view device,
                         const std::vector<const Attr*>& attrs);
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
  struct KnownAttr {
    std::string_view text;
    Attr attr;
  };
  struct KnownType : NodeType {
    const Graph* graph = nullptr;  // Null after the graph has been removed.
  };

  void Resolve(KnownType& type);

  const Document& document_;
  const OpRegistry& ops_;
  Arena& arena_;
  InternTable<KnownAttr> attrs_;
  InternTable<KnownType> types_;
  std::vector<KnownType*> unregistered_;
  NodeType blank_;  // A placeholder for id 0, which no node's type has.
  std::vector<Model::TypeUse> uses_ = {{&blank_}};
};

}  // namespace graphdef
