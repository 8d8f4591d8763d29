// The node, argument or function that is named under the cursor.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/graph/model.h"
#include "core/text/span.h"

namespace graphdef {

struct NameUse {
  enum Kind : uint8_t {
    kNode,           // also any input that names nothing
    kArgument,       // an input argument of a function
    kResult,         // an output argument, as in the key of `ret`
    kControlOutput,  // as in the key of `control_ret`
    kFunction,
  };

  Kind kind = kNode;
  bool is_definition = false;
  std::string name;  // decoded, without `^`, `loc:@` or a port
  Span literal;      // the string that holds the name, with its quotes

  const Scope* scope = nullptr;        // where the name is looked up
  const Node* node = nullptr;          // for kNode; null if none has the name
  const Function* function = nullptr;  // the one named (or null), else the one around the cursor
  int32_t index = -1;                  // in the signature's list, for the three kinds that it has
  int64_t port = -1;                   // the flat output or argument that it stands for, if known
};

// The field of this kind whose value, not whose name, is under the cursor; else null.
Field ValueAt(const Tree& tree, Offset offset, ValueKind kind);

// The cursor may be anywhere in the string. An `op` counts only if it names a function.
std::optional<NameUse> NameAt(const Model& model, Offset offset);

// The string that defines what `use` names, with its quotes; absent if nothing does.
std::optional<Span> DefinitionOf(const NameUse& use);

}  // namespace graphdef
