// Decodes each distinct attr once, and keeps one NodeType for each distinct node.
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
  // `clean` says that the entry's text has no problem, and so may be recalled.
  const Attr* InternAttr(Field entry, const Tree& tree, bool clean);

  // `attrs` must be sorted by name.
  const NodeType& Intern(const Graph& graph, std::string_view op, std::string_view device,
                         const std::vector<const Attr*>& attrs);
  void CountUse(const NodeType& type, int change) { uses_[type.id].nodes += change; }

  // Looks up again every op that is not registered, after functions or declared ops have changed.
  void ResolveAgain(std::span<const Graph* const> graphs);

  std::span<const Model::TypeUse> uses() const { return uses_; }

  // A view that outlives edits.
  std::string_view Keep(std::string_view text) {
    return document_.IsPermanent(text) ? text : arena_.Copy(text);
  }

 private:
  struct KnownAttr {
    std::string_view text;
    Attr attr;
  };
  struct KnownType : NodeType {
    const Graph* graph = nullptr;  // null once that is gone
  };

  void Resolve(KnownType& type);

  const Document& document_;
  const OpRegistry& ops_;
  Arena& arena_;
  InternTable<KnownAttr> attrs_;
  InternTable<KnownType> types_;
  std::vector<KnownType*> unregistered_;
  NodeType blank_;  // stands for id 0, which no node's type has
  std::vector<Model::TypeUse> uses_ = {{&blank_}};
};

}  // namespace graphdef
