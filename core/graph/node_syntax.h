// The source locations of a node's fields. Constructing a NodeSyntax parses the node's text again.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/node.h"
#include "core/syntax/tree.h"

namespace graphdef {

// A NodeSyntax is valid until the next edit. Accessors return a null Field for a missing field.
class NodeSyntax {
 public:
  explicit NodeSyntax(const Node& node);
  NodeSyntax(const NodeSyntax&) = delete;
  NodeSyntax& operator=(const NodeSyntax&) = delete;

  const Node& node() const { return *node_; }
  const Tree& tree() const { return tree_; }
  Field field() const { return tree_.field(); }  // The whole `node { ... }`.
  Field name() const { return name_; }
  Field op() const { return op_; }
  Field device() const { return field().Child("device"); }
  Field attr(std::string_view key) const;  // Returns the last `attr` entry with that key.
  // Returns the `func` at `index` in the value, or the list, of the attr `key`.
  Field Func(std::string_view key, size_t index) const;

  // Returns the string field in which `reference`, an input or `_class` entry, is written.
  Field Of(const Reference& reference) const { return references_[&reference - node_->references]; }
  // The inverse of Of. Returns null for a field that is not an input or a `_class` entry.
  const Reference* ReferenceOf(Field string) const;

  // Returns the span for a finding about the whole node: its name, or else the word `node`.
  Span anchor() const;
  // Each returns the span for a finding about an attr: its key, or its value such as `DT_FLOAT`. If
  // the node has no such attr, they return anchor().
  Span AttrKeySpan(std::string_view key) const;
  Span AttrValueSpan(std::string_view key) const;

 private:
  const Node* node_;
  Tree tree_;
  Field name_;
  Field op_;
  std::vector<Field> references_;
  // Lookup caches, filled on first use, because a node may have thousands of attrs with findings.
  mutable std::map<std::string, Field, std::less<>> attrs_;
  mutable std::map<std::string, std::vector<Field>, std::less<>> funcs_;
};

// Returns the value span of one of a node's first eight inputs. It lexes the node only up to that
// input, which is several times quicker than a NodeSyntax. Returns nullopt for any other reference,
// and for a node with a syntax error.
std::optional<Span> SpanOfEarlyInput(const Reference& reference);

}  // namespace graphdef
