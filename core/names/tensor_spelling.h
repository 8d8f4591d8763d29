// How an input names one tensor.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/graph/node_type.h"

namespace graphdef {

// `node` or `node:1`.
std::string SpellInGraph(std::string_view node, int64_t port);

// `node:output:1`. `port` must be one of `outputs`.
std::string SpellInBody(std::string_view node, const Ports& outputs, int64_t port);

}  // namespace graphdef
