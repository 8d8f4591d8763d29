// Partial shapes that shape functions compute with.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "core/schema/attr_value.h"

namespace graphdef::shapes {

using Dim = int64_t;
inline constexpr Dim kUnknownDim = -1;
inline constexpr int64_t kMaxRank = 254;  // TensorFlow's limit

// Unknown if an operand is, or on overflow.
Dim DimSum(Dim a, Dim b);
Dim DimProduct(Dim a, Dim b);

// Whether TensorFlow can read a shape written in a file.
bool IsValidShape(const Shape& shape);

// Every operation is total: whatever lies outside the shape is unknown. Negative axes count from
// the end.
class Dims {
 public:
  Dims() = default;  // of unknown rank
  Dims(std::initializer_list<Dim> sizes) : ranked_(true), sizes_(sizes) {}
  explicit Dims(std::vector<Dim> sizes) : ranked_(true), sizes_(std::move(sizes)) {}
  explicit Dims(const Shape& shape);
  static Dims Scalar() { return Dims(std::vector<Dim>()); }
  static Dims OfRank(int64_t rank);  // unknown for a negative or impossible rank

  bool ranked() const { return ranked_; }
  int64_t rank() const { return ranked_ ? std::ssize(sizes_) : -1; }
  const std::vector<Dim>& sizes() const { return sizes_; }
  Dim operator[](int64_t axis) const;
  Dim count() const;  // of elements
  bool is_full() const;
  Shape view() const { return {!ranked_, sizes_}; }

  Dims With(int64_t axis, Dim size) const;
  Dims Before(int64_t axis) const;
  Dims From(int64_t axis) const;

  // The input that this was read from, which a fault then names; -1 if none.
  int64_t origin = -1;

 private:
  Dims Part(int64_t begin, int64_t end) const;

  bool ranked_ = false;
  std::vector<Dim> sizes_;
};

Dims operator+(const Dims& front, const Dims& back);
std::string ToString(const Dims& dims);

// What is known of a tensor that has both shapes; absent if none can.
std::optional<Dims> Merged(const Dims& a, const Dims& b);
// What is known of a tensor that has one of the two shapes.
Dims Relaxed(const Dims& a, const Dims& b);

}  // namespace graphdef::shapes
