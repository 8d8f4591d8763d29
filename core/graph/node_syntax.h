// Where the parts of a node are written. Making one parses the node again.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/node.h"
#include "core/syntax/tree.h"

namespace graphdef {

// Good until the next edit. Parts that are not written are null fields.
class NodeSyntax {
 public:
  explicit NodeSyntax(const Node& node);
  NodeSyntax(const NodeSyntax&) = delete;
  NodeSyntax& operator=(const NodeSyntax&) = delete;

  const Node& node() const { return *node_; }
  const Tree& tree() const { return tree_; }
  Field field() const { return tree_.field(); }  // the whole `node { ... }`
  Field name() const { return field().Child("name"); }
  Field op() const { return field().Child("op"); }
  Field device() const { return field().Child("device"); }
  Field attr(std::string_view key) const { return field().Entry("attr", key); }

  // The string of one of the node's inputs or colocations.
  Field Of(const Reference& reference) const { return references_[&reference - node_->references]; }
  // The reverse; null for any other field.
  const Reference* ReferenceOf(Field string) const;

  // What to point at for the node as a whole: its name, or else the word `node`.
  Span anchor() const;
  // What to point at for an attr: its key, or its value such as `DT_FLOAT`; else the anchor.
  Span AttrKeySpan(std::string_view key) const;
  Span AttrValueSpan(std::string_view key) const;

 private:
  const Node* node_;
  Tree tree_;
  std::vector<Field> references_;
};

}  // namespace graphdef
