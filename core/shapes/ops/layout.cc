#include "core/shapes/ops/layout.h"

namespace graphdef::shapes {
namespace {

int64_t ElementAt(const Ints& elements, const Dims& shape, const Ints& index) {
  if (std::ssize(index) != shape.rank()) return kUnknownElement;
  int64_t position = 0;
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (index[axis] < 0 || index[axis] >= shape[axis]) return kUnknownElement;
    position = position * shape[axis] + index[axis];
  }
  return position < std::ssize(elements) ? elements[position] : kUnknownElement;
}

}  // namespace

bool IsSmall(const Dims& shape) { return shape.count() > 0 && shape.count() <= kMaxElements; }

Ints Rearranged(const Ints& elements, const Dims& from, const Dims& to,
                const std::function<Ints(const Ints& index)>& source_of) {
  Ints result(to.count(), kUnknownElement);
  if (elements.empty()) return result;
  Ints index(to.rank());
  for (int64_t& element : result) {
    element = ElementAt(elements, from, source_of(index));
    for (int64_t axis = to.rank() - 1; axis >= 0 && ++index[axis] == to[axis]; --axis) {
      index[axis] = 0;
    }
  }
  return result;
}

void SetRearranged(OpContext& op, int64_t output, const Dims& shape, int64_t input,
                   const std::function<Ints(const Ints& index)>& source_of) {
  op.Set(output, shape);
  if (op.Input(input)->elements.empty() || !IsSmall(shape) || !op.MayFold({input})) return;
  op.Set(output, shape,
         Rearranged(op.Elements(input).value_or(Ints()), op.In(input), shape, source_of));
}

void SetReshaped(OpContext& op, const Dims& shape) {
  const std::span<const int64_t> elements = op.Input(0)->elements;
  const bool folded = !elements.empty() && op.MayFold({0});
  op.Set(0, op.values().Get(shape, elements.first(folded ? elements.size() : 0)));
}

}  // namespace graphdef::shapes
