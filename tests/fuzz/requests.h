// One request of each kind that the server answers about a document.
#pragma once

#include <nlohmann/json.hpp>

#include "protocol/json.h"

namespace graphdef::fuzz {

inline constexpr const char* kUri = "untitled:graph.pbtxt";

size_t RequestCount();

// {method, params} about the document `kUri`, with names from the samples. `index` wraps around.
Json RequestAt(size_t index, const Json& position);

}  // namespace graphdef::fuzz
