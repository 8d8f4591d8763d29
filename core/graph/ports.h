// Expanding a signature's arguments with the attrs that give their counts and types.
#pragma once

#include <functional>

#include "core/graph/node_type.h"

namespace graphdef {

using AttrLookup = std::function<const AttrValue*(std::string_view name)>;

// A value that the attr may not take counts as absent, so that its fault is reported only once.
Ports ExpandArgs(const OpDef& op, std::span<const ArgDef> args, const AttrLookup& lookup,
                 Arena& arena);

// Each call is checked against every attr of its function, so those of one with more are not.
inline constexpr size_t kMaxFunctionAttrs = 1000;

inline bool HasTooManyAttrs(const OpDef& signature) {
  return signature.attrs.size() > kMaxFunctionAttrs;
}

bool SamePorts(const Ports& a, const Ports& b);

}  // namespace graphdef
