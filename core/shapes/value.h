// What is known of a tensor before the graph runs. Values are interned: equal ones are one object.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "core/shapes/dims.h"
#include "core/support/arena.h"
#include "core/support/intern_table.h"

namespace graphdef::shapes {

inline constexpr int64_t kUnknownElement = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kMaxElements = Tensor::kMaxKeptElements;

struct Value;

// A tensor behind a handle: a variable's value, a list's element or a component of a queue.
struct Held {
  const Value* value = nullptr;
  DataType type = DataType::kUnknown;

  bool operator==(const Held&) const = default;
};

struct Value {
  Shape shape;
  // All the elements of a small integer or bool tensor, some perhaps kUnknownElement; else empty.
  std::span<const int64_t> elements;
  std::span<const Held> held;
};

// Two accounts of one tensor. TensorFlow's importer refuses a graph only for what it can see
// itself, so its narrower view is tracked beside ours.
struct Views {
  const Value* best = nullptr;
  const Value* imported = nullptr;

  bool operator==(const Views&) const = default;
};

template <typename T>
uint32_t HashItems(std::span<const T> items, uint64_t seed) {
  return HashBytes({reinterpret_cast<const char*>(items.data()), items.size_bytes()}, seed);
}

class ValueTable {
 public:
  ValueTable() : unknown_(Get(Dims())) {}

  const Value* unknown() const { return unknown_; }
  // Elements that do not fill the shape are dropped.
  const Value* Get(const Dims& shape, std::span<const int64_t> elements = {},
                   std::span<const Held> held = {});

  // What holds of a tensor that is either `a` or `b`.
  const Value* Relax(const Value* a, const Value* b);
  // `value` with what `shape` adds to it; null if they contradict each other.
  const Value* Refine(const Value* value, const Dims& shape);
  const Value* WithoutElements(const Value* value);

  template <typename T>
  std::span<const T> Keep(std::span<const T> items) {
    const std::span<T> copy = arena_.NewArray<T>(items.size());
    for (size_t i = 0; i < items.size(); ++i) copy[i] = items[i];
    return copy;
  }
  Arena& arena() { return arena_; }

 private:
  Arena arena_;
  InternTable<const Value> values_;
  const Value* unknown_;
};

}  // namespace graphdef::shapes
