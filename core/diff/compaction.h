// Removes the vertices of a Dataflow that only pass a tensor on, or that nothing needs.
#pragma once

#include <cstdint>
#include <vector>

#include "core/diff/dataflow.h"

namespace graphdef::diff {

enum class Fate : uint8_t {
  kDropped,
  kKept,
  kKeptIfAwaited,  // It is kept only if a vertex that is kept has it as an input.
};

// The port of an edge from a function's side effect to its call. It becomes a control edge if both
// are kept for another reason.
inline constexpr uint32_t kEffectPort = Edge::kColocation - 1;

// The first `top_level_count` vertices of `flow` are the nodes of the top-level graph.
Dataflow Compact(Dataflow flow, std::vector<Fate> fates, size_t top_level_count);

}  // namespace graphdef::diff
