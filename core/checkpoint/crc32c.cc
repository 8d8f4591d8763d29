#include "core/checkpoint/crc32c.h"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <nmmintrin.h>
#elif defined(__ARM_FEATURE_CRC32)
#include <arm_acle.h>
#endif

namespace graphdef {
namespace {

constexpr std::array<uint32_t, 256> kCrcTable = [] {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  std::array<uint32_t, 256> table = {};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; ++bit)
      table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * kPolynomial;
  }
  return table;
}();

// Consumes whole 8-byte words with the processor's CRC instruction, if it has one.
#if defined(__x86_64__)
__attribute__((target("sse4.2"))) uint32_t AddWords(std::string_view& bytes, uint32_t state) {
  if (!__builtin_cpu_supports("sse4.2")) return state;
  uint64_t wide = state;
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    wide = _mm_crc32_u64(wide, word);
  }
  return static_cast<uint32_t>(wide);
}
#elif defined(__ARM_FEATURE_CRC32)
uint32_t AddWords(std::string_view& bytes, uint32_t state) {
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    state = __crc32cd(state, word);
  }
  return state;
}
#else
uint32_t AddWords(std::string_view&, uint32_t state) { return state; }
#endif

}  // namespace

uint32_t Crc32c(std::string_view bytes, uint32_t crc) {
  uint32_t state = AddWords(bytes, ~crc);
  for (const char byte : bytes) state = kCrcTable[static_cast<uint8_t>(state ^ byte)] ^ state >> 8;
  return ~state;
}

}  // namespace graphdef
