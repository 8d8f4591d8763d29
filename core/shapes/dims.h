// Partially known tensor shapes, for use in shape functions.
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
inline constexpr int64_t kMaxRank = Shape::kMaxRank;

// Both return kUnknownDim on overflow or if an operand is unknown, except that a product with 0 is
// 0.
Dim DimSum(Dim a, Dim b);
Dim DimProduct(Dim a, Dim b);

// Whether TensorFlow accepts `shape` as a TensorShapeProto.
bool IsValidShape(const Shape& shape);

// A shape whose rank or dimensions may be unknown. No operation fails: reading an axis that is out
// of range gives an unknown result. Negative axes count from the end.
class Dims {
 public:
  Dims() = default;  // a shape of unknown rank
  Dims(std::initializer_list<Dim> sizes) : ranked_(true), sizes_(sizes) {}
  explicit Dims(std::vector<Dim> sizes) : ranked_(true), sizes_(std::move(sizes)) {}
  explicit Dims(const Shape& shape);
  static Dims Scalar() { return Dims(std::vector<Dim>()); }
  static Dims OfRank(int64_t rank);  // the rank is unknown if `rank` is negative or too large

  bool ranked() const { return ranked_; }
  int64_t rank() const { return ranked_ ? std::ssize(sizes_) : -1; }
  const std::vector<Dim>& sizes() const { return sizes_; }
  Dim operator[](int64_t axis) const;
  Dim count() const;  // the number of elements, or kUnknownDim
  bool is_full() const;
  Shape view() const { return {!ranked_, sizes_}; }

  Dims With(int64_t axis, Dim size) const;
  Dims Before(int64_t axis) const;
  Dims From(int64_t axis) const;
  Dims Drop(int64_t count) const;  // like From, but a scalar if there are too few dimensions

  // The index of the op input that this shape came from, for error messages; -1 if there is none.
  int64_t origin = -1;

 private:
  Dims Part(int64_t begin, int64_t end) const;

  bool ranked_ = false;
  std::vector<Dim> sizes_;
};

Dims operator+(const Dims& front, const Dims& back);
std::string ToString(const Dims& dims);

// Returns the shape that combines what is known in `a` and `b`, or nullopt if they conflict.
std::optional<Dims> Merged(const Dims& a, const Dims& b);
// Returns the most specific shape that covers both `a` and `b`: whatever differs is unknown.
Dims Relaxed(const Dims& a, const Dims& b);

}  // namespace graphdef::shapes
