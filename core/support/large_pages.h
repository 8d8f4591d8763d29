// Two ways to avoid the page faults of a new buffer, which cost more than filling it does. Both are
// only hints to the system.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace graphdef {

inline constexpr size_t kLargePage = 2 << 20;

// Gives `advice` for the whole pages inside the buffer.
inline void AdvisePages(void* buffer, size_t size, size_t page, int advice) {
  if (size < 2 * page) return;
  const uintptr_t skipped = -reinterpret_cast<uintptr_t>(buffer) % page;
  madvise(static_cast<char*>(buffer) + skipped, (size - skipped) / page * page, advice);
}

inline void AskForLargePages([[maybe_unused]] void* buffer, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
  AdvisePages(buffer, size, kLargePage, MADV_HUGEPAGE);
#endif
}

// For a smaller buffer that is about to be filled.
inline void MapPagesNow([[maybe_unused]] void* buffer, [[maybe_unused]] size_t size) {
#ifdef MADV_POPULATE_WRITE
  AdvisePages(buffer, size, 4096, MADV_POPULATE_WRITE);
#endif
}

}  // namespace graphdef
