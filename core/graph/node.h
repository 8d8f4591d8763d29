// Nodes and the names that tie them together. None of this holds a position: see NodeSyntax.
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

// A name that is defined or mentioned in a scope.
struct Symbol {
  const char* text = nullptr;
  uint32_t size = 0;
  int32_t argument = -1;  // the function's input argument of this name; it wins over `node`
  Node* node = nullptr;   // the first in the file of this name
  Reference* first_use = nullptr;  // a list through Reference::next_use, in no particular order

  std::string_view name() const { return {text, size}; }
  bool is_defined() const { return node != nullptr || argument >= 0; }
};

enum class ReferenceKind : uint8_t { kData, kControl, kColocation };

// One `input` or one `_class` entry.
struct Reference {
  Symbol* symbol = nullptr;  // never null; for a malformed one, the likely name
  Node* user = nullptr;
  Reference* next_use = nullptr;
  Reference* previous_use = nullptr;
  int32_t index = -1;           // the last number in `a:1` or `a:out:1`; -1 without one
  uint32_t output_id : 24 = 0;  // see output_name
  ReferenceKind kind : 7 = ReferenceKind::kData;
  bool malformed : 1 = false;

  bool is_data() const { return kind == ReferenceKind::kData; }
  bool is_control() const { return kind == ReferenceKind::kControl; }
  std::string_view output_name() const;  // `out` in a function body's `a:out:1`, else empty
  // The node that it names; null if it is malformed or unknown, or names an argument.
  const Node* target() const { return malformed || symbol->argument >= 0 ? nullptr : symbol->node; }
};

struct Node {
  Symbol* symbol = nullptr;
  const NodeType* type = nullptr;  // never null
  Scope* scope = nullptr;
  const Block* block = nullptr;
  Reference* references = nullptr;  // the inputs, then the colocations
  uint32_t input_count = 0;
  uint32_t colocation_count = 0;
  uint32_t id = 0;             // below Model::node_id_limit(); reused after the node is gone
  uint32_t position : 30 = 0;  // in Scope::nodes
  bool damaged : 1 = false;    // its text has an error, so only its name can be trusted
  bool has_duplicate_attrs : 1 = false;

  std::string_view name() const { return symbol->name(); }
  std::string_view op() const { return type->op_name; }
  std::span<const Reference> inputs() const { return {references, input_count}; }
  std::span<const Reference> colocations() const {
    return {references + input_count, colocation_count};
  }
};

}  // namespace graphdef
