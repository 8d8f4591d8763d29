#include "core/support/intern_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace graphdef {

uint32_t HashBytes(std::string_view bytes, uint64_t seed) {
  return static_cast<uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

WideHash WideHashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace graphdef
