// Where the parts of a node are written. Making one parses the node again.
#pragma once

#include <map>
#include <string>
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
  Field name() const { return name_; }
  Field op() const { return op_; }
  Field device() const { return field().Child("device"); }
  Field attr(std::string_view key) const;  // the last entry with that key
  // The n-th `func` in that attr's value or list.
  Field Func(std::string_view key, size_t index) const;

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
  Field name_;
  Field op_;
  std::vector<Field> references_;
  // Filled on first need, as a node may have a fault in each of thousands.
  mutable std::map<std::string, Field, std::less<>> attrs_;
  mutable std::map<std::string, std::vector<Field>, std::less<>> funcs_;
};

}  // namespace graphdef
