// One request of each kind that the server answers about a document.
#pragma once

#include <nlohmann/json.hpp>

#include "protocol/json.h"

namespace graphdef::fuzz {

inline constexpr const char* kUri = "untitled:graph.pbtxt";

size_t RequestCount();

// Returns request number `index` (modulo RequestCount) as {method, params}, at `position` in the
// document `kUri`. Names in the params refer to the sample graphs.
Json RequestAt(size_t index, const Json& position);

}  // namespace graphdef::fuzz
