// A bump allocator for data that lives as long as a document's model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace graphdef {

// Objects in an arena never move, and their destructors are never run.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  template <typename T>
  std::span<T> NewArray(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    T* items = static_cast<T*>(Allocate(count * sizeof(T)));
    for (size_t i = 0; i < count; ++i) new (items + i) T();
    return {items, count};
  }

  template <typename T>
  T& New() {
    return NewArray<T>(1)[0];
  }

  template <typename T>
  std::span<T> Copy(const std::vector<T>& items) {
    const std::span<T> copy = NewArray<T>(items.size());
    for (size_t i = 0; i < items.size(); ++i) copy[i] = items[i];
    return copy;
  }

  std::string_view Copy(std::string_view text);

  size_t bytes_used() const { return bytes_used_; }

 private:
  static constexpr size_t kAlignment = 8;

  void* Allocate(size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > left_) AddChunk(size);
    void* result = next_;
    next_ += size;
    left_ -= size;
    bytes_used_ += size;
    return result;
  }
  void AddChunk(size_t at_least);

  std::vector<char*> chunks_;
  char* next_ = nullptr;
  size_t left_ = 0;
  size_t bytes_used_ = 0;
};

}  // namespace graphdef
