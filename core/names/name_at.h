// Finds the node, argument or function whose name is under the cursor.
#pragma once

#include <cstdint>
#include <optional>

#include "core/graph/model.h"
#include "core/names/name_sites.h"
#include "core/text/span.h"

namespace graphdef {

// A name under the cursor, and what that name resolves to.
struct NameUse {
  ScopedName name;
  Span span;     // see NameSite::span()
  Span literal;  // the string literal that contains the name, including its quotes
  bool is_definition = false;
  bool is_serialized = false;  // the name is inside a serialized message, such as a VariableDef

  // The node that the string refers to, or null. For `call:result:0` this is the node `call`, even
  // if the cursor is on `result`.
  const Node* node = nullptr;
  int64_t port = -1;  // the flat index of the output of `node` that the string names, or -1

  // For a function's name, that function, or null if it is undefined. For any other name, the
  // function that contains the name, or null at the top level of a graph.
  const Function* function = nullptr;
  // For an argument or a control output, its index in the signature of `function`; otherwise -1.
  int32_t index = -1;
};

// Returns the field of this kind whose value (not its field name) is under the cursor, or null.
Field ValueAt(const Tree& tree, Offset offset, ValueKind kind);

// The cursor may be anywhere in the string literal. If the string holds several names, this picks
// the name under the cursor, or else the first. An `op` counts only if it names a function.
std::optional<NameUse> NameAt(const Model& model, Offset offset);

// Returns the span of the string literal that defines what `use` refers to, if it is defined.
std::optional<Span> DefinitionOf(const NameUse& use);

}  // namespace graphdef
