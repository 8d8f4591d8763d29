#include "core/shapes/value.h"

#include <algorithm>
#include <vector>

namespace graphdef::shapes {

const Value* ValueTable::Get(const Dims& shape, std::span<const int64_t> elements,
                             std::span<const Held> held, bool is_placeholder) {
  if (shape.rank() > kMaxRank) return unknown_;
  if (std::ssize(elements) > kMaxElements || std::ssize(elements) != shape.count() ||
      std::ranges::all_of(elements, [](int64_t element) { return element == kUnknownElement; })) {
    elements = {};
  }
  const std::span<const Dim> sizes = shape.sizes();
  uint32_t hash = HashItems(elements, HashItems(sizes, shape.ranked() ? 1 : 0));
  for (const Held& item : held) {
    hash = HashItems(std::span(&item.value, 1), hash + static_cast<uint64_t>(item.type) +
                                                    (static_cast<uint64_t>(item.length) << 8));
  }
  const Value* found = values_.Find(hash, [&](const Value& value) {
    return value.shape.unknown_rank != shape.ranked() && value.is_placeholder == is_placeholder &&
           std::ranges::equal(value.shape.dims, sizes) &&
           std::ranges::equal(value.elements, elements) && std::ranges::equal(value.held, held);
  });
  if (found != nullptr) return found;
  auto& value = arena_.New<Value>();
  value = {{!shape.ranked(), Keep(sizes)}, Keep(elements), Keep(held), is_placeholder};
  values_.Insert(hash, &value);
  return &value;
}

const double* ValueTable::Reals(std::span<const double> reals) {
  const uint32_t hash = HashItems(reals, 0);
  // The bytes are compared, because 0.0 equals -0.0.
  const auto* found = reals_.Find(hash, [&](std::span<const double> kept) {
    return std::ranges::equal(std::as_bytes(kept), std::as_bytes(reals));
  });
  if (found != nullptr) return found->data();
  auto& kept = arena_.New<std::span<const double>>();
  kept = Keep(reals);
  reals_.Insert(hash, &kept);
  return kept.data();
}

const Value* ValueTable::Relax(const Value* a, const Value* b) {
  if (a == b) return a;
  std::vector<int64_t> elements;
  if (a->elements.size() == b->elements.size()) {
    for (size_t i = 0; i < a->elements.size(); ++i) {
      elements.push_back(a->elements[i] == b->elements[i] ? a->elements[i] : kUnknownElement);
    }
  }
  std::vector<Held> held;
  if (std::ranges::equal(a->held, b->held, {}, &Held::type, &Held::type)) {
    for (size_t i = 0; i < a->held.size(); ++i) {
      const Dims shape = Relaxed(Dims(a->held[i].value->shape), Dims(b->held[i].value->shape));
      const Dim length = a->held[i].length == b->held[i].length ? a->held[i].length : kUnknownDim;
      held.push_back({Get(shape), a->held[i].type, length});
    }
  }
  return Get(Relaxed(Dims(a->shape), Dims(b->shape)), elements, held);
}

const Value* ValueTable::Refine(const Value* value, const Dims& shape) {
  const std::optional<Dims> merged = Merged(Dims(value->shape), shape);
  return merged ? Get(*merged, value->elements, value->held, value->is_placeholder) : nullptr;
}

const Value* ValueTable::WithoutElements(const Value* value) {
  return value->elements.empty() ? value : Get(Dims(value->shape), {}, value->held);
}

const Value* ValueTable::Forwarded(const Value* value) {
  return value->is_placeholder ? Get(Dims(value->shape)) : value;
}

}  // namespace graphdef::shapes
