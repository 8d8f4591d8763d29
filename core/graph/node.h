// Nodes, their names and the references between them. These types store no source positions; use
// NodeSyntax for those.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/graph/node_type.h"

namespace graphdef {

struct Block;
struct Node;
struct Reference;
struct Scope;

// A name that is defined or referenced in a scope.
struct Symbol {
  const char* text = nullptr;
  uint32_t size = 0;
  // The index of the function argument with this name, or -1. An argument takes precedence over
  // `node`.
  int32_t argument = -1;
  Node* node = nullptr;            // The first node in the file with this name, if any.
  Reference* first_use = nullptr;  // The head of an unordered list linked by Reference::next_use.

  std::string_view name() const { return {text, size}; }
  bool is_defined() const { return node != nullptr || argument >= 0; }
};

enum class ReferenceKind : uint8_t { kData, kControl, kColocation };

// A node's reference to a name: one `input` or one `_class` entry.
struct Reference {
  Symbol* symbol = nullptr;  // Never null. For a malformed reference, the name probably meant.
  Node* user = nullptr;
  Reference* next_use = nullptr;
  Reference* previous_use = nullptr;
  int32_t index = -1;           // The output index in `a:1` or `a:out:1`, or -1 if none is written.
  uint32_t output_id : 24 = 0;  // The interned id of output_name().
  ReferenceKind kind : 7 = ReferenceKind::kData;
  bool malformed : 1 = false;

  bool is_data() const { return kind == ReferenceKind::kData; }
  bool is_control() const { return kind == ReferenceKind::kControl; }
  std::string_view output_name() const;  // The `out` of `a:out:1` in a function body, or empty.
  // Returns the referenced node. Null if the reference is malformed, or names an unknown node or a
  // function argument.
  const Node* target() const { return malformed || symbol->argument >= 0 ? nullptr : symbol->node; }
};

struct Node {
  Symbol* symbol = nullptr;
  const NodeType* type = nullptr;  // Never null.
  Scope* scope = nullptr;
  const Block* block = nullptr;
  Reference* references = nullptr;  // The inputs, followed by the `_class` entries.
  uint32_t input_count = 0;
  uint32_t colocation_count = 0;
  uint32_t id = 0;  // Less than Model::node_id_limit(). The id of a removed node is reused.
  uint32_t position : 30 = 0;  // This node's index in Scope::nodes.
  bool damaged : 1 = false;    // The node's text has an error, so only its name is reliable.
  bool has_duplicate_attrs : 1 = false;

  std::string_view name() const { return symbol->name(); }
  std::string_view op() const { return type->op_name; }
  std::span<const Reference> inputs() const { return {references, input_count}; }
  std::span<const Reference> colocations() const {
    return {references + input_count, colocation_count};
  }
};

}  // namespace graphdef
