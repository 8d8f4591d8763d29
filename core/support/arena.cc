#include "core/support/arena.h"

#include <algorithm>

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
  // Chunks grow with the arena, as there may be thousands of tiny arenas or one huge one.
  left_ = std::max(at_least, std::clamp<size_t>(bytes_used_ / 2, 256, 1 << 20));
  next_ = chunks_.emplace_back(new char[left_]);
}

}  // namespace graphdef
