#include "core/support/intern_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace graphdef {

uint32_t HashBytes(std::string_view bytes, uint64_t seed) {
  return static_cast<uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

}  // namespace graphdef
