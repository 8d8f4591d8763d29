// Compares the names of fields and attrs. Most are so short that a call of memcmp would take longer
// than the comparison.
#pragma once

#include <cstring>
#include <string_view>

namespace graphdef {

inline bool SameName(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size < 4) {
    return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
  }
  const auto same_four = [&](size_t at) { return std::memcmp(&a[at], &b[at], 4) == 0; };
  for (size_t at = 0; at + 4 < size; at += 4) {
    if (!same_four(at)) return false;
  }
  return same_four(size - 4);
}

}  // namespace graphdef
