// Finds the definitions and uses of a node, an argument or a function.
#pragma once

#include <vector>

#include "core/names/name_sites.h"

namespace graphdef {

// Returns the blocks that may define or use `name`, in file order and without repeats.
std::vector<const Block*> BlocksThatMayName(const ScopedName& name);

struct Occurrence {
  Span span;
  bool is_definition = false;
};
// Returns the occurrences in file order. A serialized message that contains the name, however
// often, is one occurrence that spans its whole string literal.
std::vector<Occurrence> FindOccurrences(const ScopedName& name);

}  // namespace graphdef
