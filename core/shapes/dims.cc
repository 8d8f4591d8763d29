#include "core/shapes/dims.h"

#include <algorithm>

namespace graphdef::shapes {

Dim DimSum(Dim a, Dim b) {
  Dim sum = 0;
  return a < 0 || b < 0 || __builtin_add_overflow(a, b, &sum) ? kUnknownDim : sum;
}

Dim DimProduct(Dim a, Dim b) {
  if (a == 0 || b == 0) return 0;
  Dim product = 0;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? kUnknownDim : product;
}

bool IsValidShape(const Shape& shape) {
  if (shape.unknown_rank) return shape.dims.empty();
  if (std::ssize(shape.dims) > kMaxRank) return false;
  if (std::ranges::any_of(shape.dims, [](Dim size) { return size < kUnknownDim; })) return false;
  const Dims dims(shape);
  return !dims.is_full() || dims.count() != kUnknownDim;
}

Dims::Dims(const Shape& shape) : ranked_(!shape.unknown_rank) {
  if (ranked_) sizes_.assign(shape.dims.begin(), shape.dims.end());
}

Dims Dims::OfRank(int64_t rank) {
  return rank < 0 || rank > kMaxRank ? Dims() : Dims(std::vector<Dim>(rank, kUnknownDim));
}

Dim Dims::operator[](int64_t axis) const {
  if (axis < 0) axis += std::ssize(sizes_);
  return axis >= 0 && axis < rank() ? sizes_[axis] : kUnknownDim;
}

Dim Dims::count() const {
  Dim count = ranked_ ? 1 : kUnknownDim;
  for (const Dim size : sizes_) count = DimProduct(count, size);
  return count;
}

bool Dims::is_full() const {
  return ranked_ && std::ranges::all_of(sizes_, [](Dim size) { return size >= 0; });
}

Dims Dims::With(int64_t axis, Dim size) const {
  Dims result = *this;
  if (axis < 0) axis += std::ssize(sizes_);
  if (axis >= 0 && axis < rank()) result.sizes_[axis] = size;
  return result;
}

Dims Dims::Before(int64_t axis) const { return axis == 0 ? Scalar() : Part(0, axis); }
Dims Dims::From(int64_t axis) const { return Part(axis, rank()); }
Dims Dims::Drop(int64_t count) const { return From(std::min(count, rank())); }

Dims Dims::Part(int64_t begin, int64_t end) const {
  Dims part;
  if (begin < 0) begin += rank();
  if (end < 0) end += rank();
  if (ranked_ && begin >= 0 && begin <= end && end <= rank()) {
    part = Dims(std::vector<Dim>(sizes_.begin() + begin, sizes_.begin() + end));
  }
  part.origin = origin;
  return part;
}

Dims operator+(const Dims& front, const Dims& back) {
  if (!front.ranked() || !back.ranked()) return {};
  std::vector<Dim> sizes = front.sizes();
  sizes.insert(sizes.end(), back.sizes().begin(), back.sizes().end());
  Dims result(std::move(sizes));
  result.origin = front.origin >= 0 ? front.origin : back.origin;
  return result;
}

std::string ToString(const Dims& dims) { return graphdef::ToString(dims.view()); }

std::optional<Dims> Merged(const Dims& a, const Dims& b) {
  if (!b.ranked()) return a;
  if (!a.ranked()) return b;
  if (a.rank() != b.rank()) return std::nullopt;
  std::vector<Dim> sizes = a.sizes();
  for (int64_t axis = 0; axis < a.rank(); ++axis) {
    if (sizes[axis] < 0) sizes[axis] = b[axis];
    if (b[axis] >= 0 && b[axis] != sizes[axis]) return std::nullopt;
  }
  Dims result(std::move(sizes));
  result.origin = a.origin >= 0 ? a.origin : b.origin;
  return result;
}

Dims Relaxed(const Dims& a, const Dims& b) {
  if (!a.ranked() || a.rank() != b.rank()) return {};
  std::vector<Dim> sizes = a.sizes();
  for (int64_t axis = 0; axis < a.rank(); ++axis) {
    if (sizes[axis] != b[axis]) sizes[axis] = kUnknownDim;
  }
  return Dims(std::move(sizes));
}

}  // namespace graphdef::shapes
