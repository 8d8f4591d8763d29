#include "core/shapes/op_context.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/scope.h"

namespace graphdef::shapes {

int32_t OpContext::producer() const { return environment_.graph.producer; }

std::span<const int64_t> OpContext::IntsAttr(std::string_view attr) const {
  const AttrValue* value = type_.Find(attr);
  return value != nullptr ? value->ints() : std::span<const int64_t>();
}

Dims OpContext::ShapeAttr(std::string_view attr) const {
  const Shape* shape = type_.ShapeAttr(attr);
  return shape != nullptr ? Dims(*shape) : Dims();
}

std::span<const Shape> OpContext::ShapesAttr(std::string_view attr) const {
  const AttrValue* value = type_.Find(attr);
  return value != nullptr ? value->shapes() : std::span<const Shape>();
}

const Value* OpContext::Input(int64_t input) const {
  return input >= 0 && input < input_count() ? inputs_[input] : values().unknown();
}

Values OpContext::InputsFrom(int64_t first) const {
  return {inputs_.begin() + std::min(first, input_count()), inputs_.end()};
}

Dims OpContext::In(int64_t input) const {
  Dims shape(Input(input)->shape);
  shape.origin = input;
  return shape;
}

Dims OpContext::InAtMost(int64_t input, int64_t rank) {
  Dims shape = In(input);
  if (shape.rank() <= rank) return shape;
  Fail(fmt::format("needs rank {} or less", rank), {input});
  return {};
}

Dims OpContext::Contents(int64_t input) const {
  const DataType type = type_.inputs.TypeAt(input);
  if (type != DataType::kResource && type != DataType::kVariant) return In(input);
  const std::span<const Held> held = Input(input)->held;
  Dims shape = held.empty() ? Dims() : Dims(held[0].value->shape);
  shape.origin = input;
  return shape;
}

std::optional<Ints> OpContext::Elements(int64_t input) const {
  const Value* value = Input(input);
  if (!value->elements.empty()) return Ints(value->elements.begin(), value->elements.end());
  const Dim count = In(input).count();
  if (count < 0 || count > kMaxElements) return std::nullopt;
  return Ints(count, kUnknownElement);
}

std::optional<Ints> OpContext::Constant(int64_t input) const {
  if (Input(input)->is_placeholder) return std::nullopt;  // even if it has no elements
  std::optional<Ints> elements = Elements(input);
  if (elements && std::ranges::count(*elements, kUnknownElement) > 0) return std::nullopt;
  return elements;
}

std::optional<int64_t> OpContext::Number(int64_t input) const {
  const std::span<const int64_t> elements = Input(input)->elements;
  return elements.size() == 1 ? std::optional(elements[0]) : std::nullopt;
}

Dim OpContext::AsDim(int64_t input) {
  if (Constant(input)) In(input, 0);
  const std::optional<int64_t> number = Number(input);
  if (number && *number < 0) {
    Fail(fmt::format("needs a non-negative size, but gets {}", *number), {input});
    return kUnknownDim;
  }
  return number.value_or(kUnknownDim);
}

Dims OpContext::AsShape(int64_t input) {
  In(input, 1);
  std::optional<Ints> sizes = Elements(input);
  if (!sizes) return {};
  for (Dim& size : *sizes) {
    if (size < kUnknownDim && size != kUnknownElement) {
      Fail(fmt::format("cannot use {} as the size of a dimension", size), {input});
    }
    size = std::max(size, kUnknownDim);
  }
  Dims shape(std::move(*sizes));
  shape.origin = input;
  return shape;
}

Dims OpContext::WithRank(const Dims& shape, int64_t rank) {
  if (shape.rank() == rank) return shape;
  if (shape.ranked()) {
    Fail(fmt::format("needs rank {}, but gets rank {}", rank, shape.rank()), {shape.origin});
  }
  Dims result = Dims::OfRank(rank);
  result.origin = shape.origin;
  return result;
}

Dims OpContext::WithRankAtLeast(const Dims& shape, int64_t rank) {
  if (!shape.ranked() || shape.rank() >= rank) return shape;
  Fail(fmt::format("needs rank {} or more, but gets rank {}", rank, shape.rank()), {shape.origin});
  return {};
}

Dims OpContext::Merge(const Dims& a, const Dims& b) {
  if (std::optional<Dims> merged = Merged(a, b)) return std::move(*merged);
  Fail(fmt::format("needs equal shapes, but gets {} and {}", ToString(a), ToString(b)),
       {a.origin, b.origin});
  return a;
}

Dim OpContext::MergeDim(const Dims& a, int64_t a_axis, const Dims& b, int64_t b_axis) {
  const Dim first = a[a_axis];
  const Dim second = b[b_axis];
  if (first >= 0 && second >= 0 && first != second) {
    Fail(fmt::format("needs equal dimensions, but gets {} and {}", first, second),
         {a.origin, b.origin});
  }
  return first >= 0 ? first : second;
}

void OpContext::ExpectDim(const Dims& shape, int64_t axis, Dim size) {
  if (size < 0 || shape[axis] < 0 || shape[axis] == size) return;
  Fail(fmt::format("needs a dimension of size {}, but gets {}", size, shape[axis]), {shape.origin});
}

void OpContext::ExpectKnown(bool is_known, int64_t input, std::string_view what) {
  if (is_known || !Input(input)->is_placeholder) return;
  Fail(fmt::format("needs to know {} at import, but a placeholder hides it", what), {input});
}

Dims OpContext::Broadcast(const Dims& a, const Dims& b) {
  if (!a.ranked() || !b.ranked()) return {};
  const int64_t rank = std::max(a.rank(), b.rank());
  std::vector<Dim> sizes(rank);
  for (int64_t back = 1; back <= rank; ++back) {
    const Dim x = back <= a.rank() ? a[-back] : 1;
    const Dim y = back <= b.rank() ? b[-back] : 1;
    Dim& size = sizes[rank - back];
    if (x == 1 || y == 1) {
      size = x == 1 ? y : x;
    } else if (x < 0 || y < 0) {
      size = std::max(x, y) > 1 ? std::max(x, y) : kUnknownDim;
    } else {
      if (x != y) Fail(fmt::format("cannot broadcast {} with {}", x, y), {a.origin, b.origin});
      size = x;
    }
  }
  return Dims(std::move(sizes));
}

Dim OpContext::Quotient(Dim size, Dim divisor, int64_t input) {
  if (size < 0 || divisor <= 0) return kUnknownDim;
  if (size % divisor != 0) {
    Fail(fmt::format("needs a multiple of {}, but gets {}", divisor, size), {input});
  }
  return size / divisor;
}

std::optional<int64_t> OpContext::Axis(int64_t axis, int64_t rank, int64_t input) {
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  Fail(fmt::format("cannot use axis {} at rank {}", axis, rank), {input});
  return std::nullopt;
}

void OpContext::Fail(std::string_view reason, std::initializer_list<int64_t> inputs) {
  if (failed()) return;
  std::vector<ShapeFault::Operand> operands;
  for (const int64_t input : inputs) {
    if (input < 0 || input >= input_count()) continue;
    if (!operands.empty() && operands.back().input == input) continue;
    const Value* value = inputs_[input];
    const bool is_handle = !value->held.empty();
    operands.push_back({input, (is_handle ? value->held[0].value : value)->shape, is_handle});
  }
  Arena& arena = values().arena();
  fault_ = &arena.New<ShapeFault>();
  fault_->reason = arena.Copy(reason);
  fault_->operands = arena.Copy(operands);
}

void OpContext::FailAttr(std::string_view attr, std::string_view reason,
                         std::initializer_list<int64_t> inputs) {
  if (failed()) return;
  Fail(reason, inputs);
  fault_->attr = values().arena().Copy(attr);
}

int64_t OpContext::IntAttrAtLeast(std::string_view attr, int64_t minimum) {
  const int64_t value = IntAttr(attr);
  if (value < minimum) {
    FailAttr(attr, fmt::format("needs {} to be {} or more, but gets {}", attr, minimum, value));
  }
  return std::max(value, minimum);
}

void OpContext::ReachLimit(std::string_view limit) {
  if (limit_ != nullptr) return;
  Arena& arena = values().arena();
  auto& fault = arena.New<ShapeFault>();
  fault = {.kind = ShapeFault::Kind::kUnchecked, .reason = arena.Copy(limit)};
  limit_ = &fault;
}

int64_t OpContext::settable_outputs() const {
  if (output_count() <= kMaxElements) return output_count();
  int64_t written = kMaxElements + input_count();
  for (const Attr* attr : type_.attrs) written += 3 * int64_t{attr->value.size};
  return std::min(written, output_count());
}

void OpContext::Set(int64_t output, const Value* value) {
  if (output >= settable_outputs()) return;
  if (output >= outputs_set()) outputs_.resize(output + 1);
  outputs_[output] = inputs_.empty() ? value : values().Forwarded(value);
}

void OpContext::SetHandle(int64_t output, const Dims& contents, DataType type, const Dims& handle) {
  const Held held{values().Get(contents), type};
  Set(output, values().Get(handle, {}, std::span(&held, 1)));
}

void OpContext::Refine(int64_t output, const Dims& shape) {
  const Value* refined = values().Refine(Output(output), shape);
  Set(output, refined != nullptr ? refined : Output(output));
}

void OpContext::RefineFrom(int64_t first, const Dims& shape) {
  for (int64_t output = first; output < outputs_set(); ++output) Refine(output, shape);
  if (const Value* refined = values().Refine(other_outputs_, shape)) other_outputs_ = refined;
}

bool OpContext::MayFold(std::initializer_list<int64_t> operands) {
  const DataType type = type_.outputs.TypeAt(0);
  if (type != DataType::kInt32 && type != DataType::kInt64 && type != DataType::kBool) return false;
  bool all_known = true;
  for (const int64_t input : operands) {
    if (!Elements(input)) return false;
    all_known = all_known && Constant(input);
  }
  return !failed() && (all_known || MayDeduce());
}

Values OpContext::Forwarded(Values arguments) const {
  for (const Value*& argument : arguments) argument = values().Forwarded(argument);
  return arguments;
}

Values OpContext::Call(const FuncValue& callee, const Values& arguments, bool is_direct) {
  const CallResult call = environment_.calls.Call(environment_.graph, callee, Forwarded(arguments));
  const ShapeFault* fault = call.refused == nullptr && MayDeduce() ? call.deduced : call.refused;
  if (is_direct) FailInCallee(fault);
  if (!call.limit.empty()) ReachLimit(call.limit);
  Values results;
  for (const Views& result : call.results) {
    results.push_back(MayDeduce() ? result.best : values().WithoutElements(result.imported));
  }
  return results;
}

const ShapeFault* OpContext::FaultWhenRun(const FuncValue& callee, const Values& arguments) const {
  return environment_.calls.Call(environment_.graph, callee, Forwarded(arguments)).deduced;
}

void OpContext::FailInCallee(const ShapeFault* fault) {
  if (fault == nullptr || failed()) return;
  fault_ = &values().arena().New<ShapeFault>();
  *fault_ = *fault;
}

const Value* OpContext::Output(int64_t output) const {
  const Value* value = output < outputs_set() ? outputs_[output] : nullptr;
  return value != nullptr ? value : other_outputs_;
}

std::string LoopRoundsLimit() {
  return fmt::format("the shapes in a loop still change after {} iterations", kMaxLoopRounds);
}

std::string ToString(const Ints& elements) {
  std::string text = "[";
  for (const int64_t element : elements) {
    if (text.size() > 1) text += ',';
    text += element == kUnknownElement ? "?" : std::to_string(element);
  }
  return text + ']';
}

}  // namespace graphdef::shapes
