// The names of a graph that an editor offers when it asks for an argument.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/declaration.h"

namespace graphdef::refactor {

struct NameChoice {
  std::string name;
  std::string detail;  // shown beside the name, such as a node's op
  std::string value;   // for an input, the text that a prompt for NAME=VALUE starts with
};

// Returns the names of that kind in `scope`, in file order.
std::vector<NameChoice> NameChoices(const Analysis& analysis, const Scope& scope, Names kind);

// Returns the name of that kind that the cursor is on or in, or "". Anywhere in a node, that is the
// node's name, except on an input, where it is the name that the input refers to.
std::string NameOfKindAt(const Model& model, Offset cursor, Names kind);

}  // namespace graphdef::refactor
