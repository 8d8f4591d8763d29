#include "core/support/arena.h"

#include <algorithm>

#include "core/support/large_pages.h"

namespace graphdef {

Arena::~Arena() {
  for (char* chunk : chunks_) delete[] chunk;
}

std::string_view Arena::Copy(std::string_view text) {
  if (text.empty()) return "";
  char* copy = static_cast<char*>(Allocate(text.size()));
  std::memcpy(copy, text.data(), text.size());
  return {copy, text.size()};
}

void Arena::AddChunk(size_t at_least) {
  // The chunk size grows with the arena, because there may be thousands of tiny arenas or one huge
  // arena. Only a huge one gets large pages: in a virtual machine, each can take milliseconds.
  constexpr size_t kLargestMappedChunk = 256 << 10;
  const bool is_huge = bytes_used_ >= 32 * kLargePage;
  left_ =
      std::max(at_least, is_huge ? 16 * kLargePage
                                 : std::clamp<size_t>(bytes_used_ / 2, 256, kLargestMappedChunk));
#ifdef GRAPHDEF_SANITIZE
  left_ = at_least;  // Give each allocation its own chunk, so AddressSanitizer detects overruns.
#endif
  next_ = chunks_.emplace_back(new char[left_]);
  if (is_huge) {
    AskForLargePages(next_, left_);
  } else if (left_ == kLargestMappedChunk) {
    MapPagesNow(next_, left_);
  }
}

}  // namespace graphdef
