// Splits text at a separator without copying it.
#pragma once

#include <algorithm>
#include <string_view>

namespace graphdef {

// Returns the text before the first `separator`, or all of it if there is none, and removes both
// from `rest`.
inline std::string_view TakeUntil(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

}  // namespace graphdef
