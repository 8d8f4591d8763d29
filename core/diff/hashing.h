// 64-bit hashes. The comparison takes equal hashes for equal values.
#pragma once

#include <cstdint>
#include <string_view>

namespace graphdef::diff {

uint64_t HashText(std::string_view bytes, uint64_t seed = 0);

// The result depends on the order of the arguments. Add results to hash an unordered set.
inline uint64_t Mix(uint64_t a, uint64_t b) {
  uint64_t bits = (a ^ a >> 31) * 0x9E3779B97F4A7C15 + b + 0x632BE59BD9B4E019;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  return bits ^ bits >> 27;
}

}  // namespace graphdef::diff
