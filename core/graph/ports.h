// Expands a signature's arguments into tensors, using the attrs that give their counts and types.
#pragma once

#include <functional>

#include "core/graph/node_type.h"

namespace graphdef {

using AttrLookup = std::function<const AttrValue*(std::string_view name)>;

// Expands `args` with the attr values from `lookup`. An invalid attr value is treated as missing,
// so that it causes no follow-on errors.
Ports ExpandArgs(const OpDef& op, std::span<const ArgDef> args, const AttrLookup& lookup,
                 Arena& arena);

// Calls to a function with more attrs than this are not checked: the cost is calls x attrs.
inline constexpr size_t kMaxFunctionAttrs = 1000;

inline bool HasTooManyAttrs(const OpDef& signature) {
  return signature.attrs.size() > kMaxFunctionAttrs;
}

bool SamePorts(const Ports& a, const Ports& b);

}  // namespace graphdef
