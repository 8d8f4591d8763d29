#include "core/diff/hashing.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace graphdef::diff {

uint64_t HashText(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace graphdef::diff
