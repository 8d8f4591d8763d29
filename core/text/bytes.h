// SIMD operations on 16 bytes, using the vector extension of GCC and Clang. They compile to SSE2 or
// NEON where the target has them, and to scalar code elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace graphdef {

// The lanes are signed, so that `bytes < 0` finds non-ASCII bytes. A comparison gives -1 (true) or
// 0 (false) in each lane.
using Bytes = signed char __attribute__((vector_size(16)));

inline constexpr size_t kLanes = sizeof(Bytes);

inline Bytes LoadBytes(const char* at) {
  Bytes bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// Returns a mask in which bit i is set if lane i is negative.
inline uint32_t SignBits(Bytes lanes) {
#ifdef __SSE2__
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(lanes));
#else
  uint32_t bits = 0;
  for (size_t i = 0; i < kLanes; ++i) bits |= static_cast<uint32_t>(lanes[i] < 0) << i;
  return bits;
#endif
}

}  // namespace graphdef
