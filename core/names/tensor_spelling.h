// Builds the string that a node's `input` uses to name one tensor.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/graph/node_type.h"

namespace graphdef {

// Returns the form used at the top level of a graph: `node` for port 0, otherwise `node:1`.
std::string SpellInGraph(std::string_view node, int64_t port);

// Returns the form used in a function body, `node:output:1`. `port` must be an index in `outputs`.
std::string SpellInBody(std::string_view node, const Ports& outputs, int64_t port);

}  // namespace graphdef
