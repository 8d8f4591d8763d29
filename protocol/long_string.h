// A message that carries a whole file is nearly all one string, which nlohmann's parser would take
// several times longer to read than the server takes to check it.
#pragma once

#include <optional>
#include <string_view>

#include "protocol/json.h"

namespace graphdef {

// Returns what Json::parse would, if `body` is valid and is mostly one long string. Otherwise
// returns nullopt.
std::optional<Json> ParseAroundLongString(std::string_view body);

}  // namespace graphdef
