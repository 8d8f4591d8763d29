// An open-addressing hash set of pointers. The caller supplies the hash and the equality test.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace graphdef {

uint32_t HashBytes(std::string_view bytes, uint64_t seed = 0);

// A 128-bit hash, which can stand for the bytes themselves.
struct WideHash {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const WideHash&) const = default;
  uint32_t Narrow() const { return static_cast<uint32_t>(low); }
};
WideHash WideHashOf(std::string_view bytes);

// The table does not own its items, and items cannot be removed.
template <typename T>
class InternTable {
 public:
  template <typename Matches>
  T* Find(uint32_t hash, const Matches& matches) const {
    if (hashes_.empty()) return nullptr;
    hash = NonZero(hash);
    for (size_t slot = Home(hash); hashes_[slot] != 0; slot = Next(slot)) {
      if (hashes_[slot] == hash && matches(*items_[slot])) return items_[slot];
    }
    return nullptr;
  }

  // Prefetches the slot for `hash`. A large table does not fit in the CPU cache, so call this well
  // before Find or Insert.
  void Prefetch(uint32_t hash) const {
    __builtin_prefetch(hashes_.data() + Home(hash));
    __builtin_prefetch(items_.data() + Home(hash));
    asm volatile("");  // Otherwise GCC removes the calls of a function that only prefetches.
  }

  // `item` must not be in the table yet.
  void Insert(uint32_t hash, T* item) {
    if (++size_ * 4 > hashes_.size() * 3) Grow();
    Place(NonZero(hash), item);
  }

  size_t size() const { return size_; }

 private:
  static uint32_t NonZero(uint32_t hash) { return hash == 0 ? 1 : hash; }
  size_t Home(uint32_t hash) const { return (uint64_t{hash} * hashes_.size()) >> 32; }
  size_t Next(size_t slot) const { return slot + 1 == hashes_.size() ? 0 : slot + 1; }

  void Place(uint32_t hash, T* item) {
    size_t slot = Home(hash);
    while (hashes_[slot] != 0) slot = Next(slot);
    hashes_[slot] = hash;
    items_[slot] = item;
  }

  void Grow() {
    std::vector<uint32_t> hashes(hashes_.empty() ? 10 : hashes_.size() * 2);
    std::vector<T*> items(hashes.size());
    hashes.swap(hashes_);
    items.swap(items_);
    for (size_t slot = 0; slot < hashes.size(); ++slot) {
      if (hashes[slot] != 0) Place(hashes[slot], items[slot]);
    }
  }

  std::vector<uint32_t> hashes_;  // A hash of 0 marks an empty slot.
  std::vector<T*> items_;
  size_t size_ = 0;
};

}  // namespace graphdef
