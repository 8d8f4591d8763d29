// Static information about a tensor. Values are interned, so equal values have the same address.
#pragma once

#include <cstdint>
#include <span>

#include "core/evaluator/integer_arithmetic.h"
#include "core/shapes/dims.h"
#include "core/support/arena.h"
#include "core/support/intern_table.h"

namespace graphdef::shapes {

using evaluator::kUnknownElement;
inline constexpr int64_t kMaxElements = Tensor::kMaxKeptElements;

struct Value;

// A tensor that a handle refers to: a variable's value, a list's element or a queue's component.
struct Held {
  const Value* value = nullptr;
  DataType type = DataType::kUnknown;
  Dim length = kUnknownDim;  // for a tensor list, the number of its elements

  bool operator==(const Held&) const = default;
};

struct Value {
  Shape shape;
  // The elements of a small integer or bool tensor, any of which may be kUnknownElement. Empty for
  // other tensors.
  std::span<const int64_t> elements;
  std::span<const Held> held;
  // Set for the output of a Placeholder, of which TensorFlow's importer knows no more than we do.
  bool is_placeholder = false;
};

// Two inference results for one tensor: `best` is everything that we can infer, and `imported` is
// what TensorFlow's importer infers. Both are needed, because the importer rejects a graph only for
// the errors that it can detect itself.
struct Views {
  const Value* best = nullptr;
  const Value* imported = nullptr;
  // The elements of a tiny float or double tensor, if all are known exactly. Shape functions do not
  // see them, so they do not multiply the distinct arguments of calls and loops.
  const double* reals = nullptr;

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
  // Returns the interned value. `elements` is ignored unless its size is the shape's element count.
  const Value* Get(const Dims& shape, std::span<const int64_t> elements = {},
                   std::span<const Held> held = {}, bool is_placeholder = false);

  // Returns the most specific value that covers both `a` and `b`: whatever differs is unknown.
  const Value* Relax(const Value* a, const Value* b);
  // Returns `value` with its shape merged with `shape`, or null if the two shapes conflict.
  const Value* Refine(const Value* value, const Dims& shape);
  const Value* WithoutElements(const Value* value);
  // Returns `value` as the output of a node that passes it on.
  const Value* Forwarded(const Value* value);

  // Returns an interned copy of `reals`, for Views::reals.
  const double* Reals(std::span<const double> reals);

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
  InternTable<const std::span<const double>> reals_;
  const Value* unknown_;
};

}  // namespace graphdef::shapes
