// Expanding a signature's arguments with the attrs that give their counts and types.
#pragma once

#include <functional>

#include "core/graph/node_type.h"

namespace graphdef {

using AttrLookup = std::function<const AttrValue*(std::string_view name)>;

// A value that the attr may not take counts as absent, so that its fault is reported only once.
Ports ExpandArgs(const OpDef& op, std::span<const ArgDef> args, const AttrLookup& lookup,
                 Arena& arena);

// The calls of so wide a function share its unbound ports, or their memory would be the product of
// two counts in the file. Nothing is lost unless attrs give the arguments' types.
inline bool IsWide(const OpDef& signature) {
  constexpr size_t kMostExpandedArgs = 256;
  return signature.inputs.size() + signature.outputs.size() > kMostExpandedArgs;
}

bool SamePorts(const Ports& a, const Ports& b);

}  // namespace graphdef
