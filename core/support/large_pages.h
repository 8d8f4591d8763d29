// Requests huge pages for a large buffer. Page faults cost more than filling the buffer does, and
// huge pages avoid nearly all of them.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace graphdef {

inline void AskForLargePages([[maybe_unused]] char* buffer, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kLargePage = 2 << 20;
  if (size < 2 * kLargePage) return;
  const uintptr_t skipped = -reinterpret_cast<uintptr_t>(buffer) % kLargePage;
  madvise(buffer + skipped, (size - skipped) / kLargePage * kLargePage, MADV_HUGEPAGE);
#endif
}

}  // namespace graphdef
