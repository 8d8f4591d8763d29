// Sixteen bytes at a time, through the vector extension of GCC and Clang: SSE2 or NEON where the
// target has them, plain code elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace graphdef {

// Signed, so that `bytes < 0` finds what is not ASCII. A comparison gives -1 or 0 in each lane.
using Bytes = signed char __attribute__((vector_size(16)));

inline constexpr size_t kLanes = sizeof(Bytes);

inline Bytes LoadBytes(const char* at) {
  Bytes bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// Bit i is the sign of lane i.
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
