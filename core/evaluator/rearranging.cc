// Kernels that copy elements to other places without looking at them.
#include <algorithm>
#include <bit>

#include "core/evaluator/kernel.h"

namespace graphdef::evaluator {
namespace {

// For each axis of a tensor, the indices to take along it.
using Selection = std::vector<Sizes>;
constexpr int64_t kPadding = INT64_MIN;  // an index that leaves the output's element as it is

Sizes Sequence(int64_t start, int64_t count, int64_t step = 1) {
  Sizes indices(std::max<int64_t>(count, 0));
  for (int64_t i = 0; i < count; ++i) indices[i] = start + i * step;
  return indices;
}

Selection Everything(const Constant& input) {
  Selection selection;
  for (const int64_t size : input.sizes) selection.push_back(Sequence(0, size));
  return selection;
}

// Copies every combination of the selected indices to `out`. Returns false if an index is out of
// range, or if the combinations do not fill `out`.
bool Take(const Constant& input, const Selection& selection, Constant& out) {
  if (std::ssize(selection) != input.rank()) return false;
  Sizes counts;
  for (const Sizes& indices : selection) {
    const int64_t size = input.sizes[counts.size()];
    const auto is_valid = [&](int64_t i) { return i == kPadding || (i >= 0 && i < size); };
    if (!std::ranges::all_of(indices, is_valid)) return false;
    counts.push_back(std::ssize(indices));
  }
  if (ElementCount(counts) != out.count()) return false;
  const int width = ElementSize(out.dtype);
  Sizes at(counts.size());
  for (int64_t i = 0, count = out.count(); i < count; ++i) {
    int64_t position = 0;
    for (size_t axis = 0; axis < at.size() && position != kPadding; ++axis) {
      const int64_t index = selection[axis][at[axis]];
      position = index == kPadding ? kPadding : position * input.sizes[axis] + index;
    }
    if (position != kPadding) input.bytes.copy(&out.bytes[i * width], width, position * width);
    for (size_t axis = at.size(); axis-- > 0 && ++at[axis] == counts[axis];) at[axis] = 0;
  }
  return true;
}

void CopyStrided(const Constant& input, StridedIndex index, Constant& out) {
  const int width = ElementSize(out.dtype);
  for (int64_t i = 0, count = out.count(); i < count; ++i, index.Next()) {
    input.bytes.copy(&out.bytes[i * width], width, index.position() * width);
  }
}

bool Broadcast(const Constant& input, Constant& out) {
  if (!BroadcastsTo(input.sizes, out.sizes)) return false;
  CopyStrided(input, StridedIndex::Broadcasting(input.sizes, out.sizes), out);
  return true;
}

// Reads a one-element input as an axis of a tensor of rank `rank`. Returns -1 if it is not one.
int64_t AxisIn(const Constant& input, int64_t rank) {
  return input.count() == 1 ? NormalizedAxis(input.Integer(0), rank) : -1;
}

bool Reshape(KernelContext& context) {
  if (context.in(0).count() != context.out().count()) return false;
  context.out().bytes = context.in(0).bytes;
  return true;
}

bool BroadcastTo(KernelContext& context) { return Broadcast(context.in(0), context.out()); }

bool Fill(KernelContext& context) {
  return context.in(1).rank() == 0 && Broadcast(context.in(1), context.out());
}

bool Transpose(KernelContext& context) {
  const Constant& input = context.in(0);
  const Sizes order = context.in(1).Integers();
  if (!std::ranges::is_permutation(order, Sequence(0, input.rank()))) return false;
  const Sizes own_strides = StridesOf(input.sizes);
  Sizes sizes;
  Sizes strides;
  for (const int64_t axis : order) {
    sizes.push_back(input.sizes[axis]);
    strides.push_back(own_strides[axis]);
  }
  if (sizes != context.out().sizes) return false;
  CopyStrided(input, {sizes, strides}, context.out());
  return true;
}

bool Reverse(KernelContext& context) {
  Selection selection = Everything(context.in(0));
  std::vector<bool> is_reversed(selection.size());
  for (const int64_t given : context.in(1).Integers()) {
    const int64_t axis = NormalizedAxis(given, context.in(0).rank());
    if (axis < 0 || is_reversed[axis]) return false;
    is_reversed[axis] = true;
    std::ranges::reverse(selection[axis]);
  }
  return Take(context.in(0), selection, context.out());
}

bool Tile(KernelContext& context) {
  const Constant& input = context.in(0);
  if (input.rank() != context.out().rank() || input.count() == 0) return false;
  Selection selection = Everything(context.out());
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    for (int64_t& index : selection[axis]) index %= input.sizes[axis];
  }
  return Take(input, selection, context.out());
}

bool Pad(KernelContext& context) {
  const Constant& input = context.in(0);
  Constant& out = context.out();
  const Sizes paddings = context.in(1).Integers();
  if (std::ssize(paddings) != 2 * input.rank() || input.rank() != out.rank()) return false;
  if (context.op() == "PadV2" && (context.in(2).rank() != 0 || !Broadcast(context.in(2), out))) {
    return false;
  }
  Selection selection = Everything(input);
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    const int64_t before = paddings[2 * axis];
    if (before < 0 || before > out.sizes[axis] - input.sizes[axis]) return false;
    selection[axis].insert(selection[axis].begin(), before, kPadding);
    selection[axis].resize(out.sizes[axis], kPadding);
  }
  return Take(input, selection, out);
}

bool Slice(KernelContext& context) {
  const Constant& input = context.in(0);
  const Sizes begins = context.in(1).Integers();
  if (std::ssize(begins) != input.rank() || input.rank() != context.out().rank()) return false;
  Selection selection;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    if (begins[axis] < 0 || begins[axis] > input.sizes[axis]) return false;
    selection.push_back(Sequence(begins[axis], context.out().sizes[axis]));
  }
  return Take(input, selection, context.out());
}

// The output's sizes say how many elements each range has, so the `end` input is not needed.
bool StridedSlice(KernelContext& context) {
  const Constant& input = context.in(0);
  const Sizes begins = context.in(1).Integers();
  const Sizes strides = context.in(3).Integers();
  if (begins.size() != strides.size() || begins.size() > 32) return false;
  const auto mask = [&](std::string_view attr) {
    return static_cast<uint64_t>(context.type.Int(attr).value_or(0)) &
           ((uint64_t{1} << begins.size()) - 1);
  };
  const uint64_t ellipsis = mask("ellipsis_mask");
  const int64_t indexed = std::ssize(begins) - std::popcount(ellipsis | mask("new_axis_mask"));
  Selection selection = Everything(input);
  int64_t axis = 0;
  int64_t output_axis = 0;
  for (size_t i = 0; i < begins.size(); ++i) {
    const uint64_t bit = uint64_t{1} << i;
    if ((ellipsis & bit) != 0) {
      axis += input.rank() - indexed;
      output_axis += input.rank() - indexed;
      continue;
    }
    if ((mask("new_axis_mask") & bit) != 0) {
      ++output_axis;
      continue;
    }
    if (axis < 0 || axis >= input.rank()) return false;
    const int64_t size = input.sizes[axis];
    int64_t start = begins[i] < 0 ? begins[i] + size : begins[i];
    if ((mask("shrink_axis_mask") & bit) != 0) {
      selection[axis++] = {std::max<int64_t>(start, -1)};
      continue;
    }
    if (output_axis >= context.out().rank()) return false;
    if ((mask("begin_mask") & bit) != 0) start = strides[i] > 0 ? 0 : size;
    start = std::max<int64_t>(std::min(start, size - 1), 0);
    selection[axis++] = Sequence(start, context.out().sizes[output_axis++], strides[i]);
  }
  return Take(input, selection, context.out());
}

bool Gather(KernelContext& context) {
  const Constant& input = context.in(0);
  const int64_t axis = context.op() == "Gather" ? NormalizedAxis(0, input.rank())
                                                : AxisIn(context.in(2), input.rank());
  if (axis < 0 || context.type.Int("batch_dims").value_or(0) != 0) return false;
  Selection selection = Everything(input);
  selection[axis] = context.in(1).Integers();
  return std::ranges::count(selection[axis], kPadding) == 0 &&
         Take(input, selection, context.out());
}

// Cuts `input` along `axis` into the outputs.
bool CutAlong(KernelContext& context, const Constant& input, int64_t axis) {
  if (axis < 0) return false;
  Selection selection = Everything(input);
  int64_t start = 0;
  for (Constant& part : context.outputs) {
    const int64_t size = part.rank() == input.rank() ? part.sizes[axis] : 1;
    selection[axis] = Sequence(start, size);
    if (!Take(input, selection, part)) return false;
    start += size;
  }
  return start == input.sizes[axis];
}

bool Split(KernelContext& context) {
  return CutAlong(context, context.in(1), AxisIn(context.in(0), context.in(1).rank()));
}

bool SplitV(KernelContext& context) {
  return CutAlong(context, context.in(0), AxisIn(context.in(2), context.in(0).rank()));
}

bool Unpack(KernelContext& context) {
  const int64_t axis = NormalizedAxis(context.type.Int("axis").value_or(0), context.in(0).rank());
  return CutAlong(context, context.in(0), axis);
}

bool JoinAlong(std::span<const Constant> parts, int64_t axis, Constant& out) {
  if (axis < 0) return false;
  const size_t size = out.bytes.size();
  const int64_t rows = size == 0 ? 0 : ElementCount(std::span(out.sizes).first(axis));
  out.bytes.clear();
  for (int64_t row = 0; row < rows; ++row) {
    for (const Constant& part : parts) {
      const size_t width = part.bytes.size() / rows;
      out.bytes.append(part.bytes, row * width, width);
    }
  }
  return out.bytes.size() == size;
}

bool Concat(KernelContext& context) {
  const auto inputs = context.inputs;
  const bool has_axis_first = context.op() == "Concat";
  const Constant& axis = has_axis_first ? inputs.front() : inputs.back();
  return JoinAlong(inputs.subspan(has_axis_first ? 1 : 0, inputs.size() - 1),
                   AxisIn(axis, context.out().rank()), context.out());
}

bool Pack(KernelContext& context) {
  const int64_t axis = NormalizedAxis(context.type.Int("axis").value_or(0), context.out().rank());
  return JoinAlong(context.inputs, axis, context.out());
}

constexpr Kernel kRearrangingKernels[] = {
    {"ExpandDims Identity Reshape Snapshot Squeeze StopGradient", Reshape},
    {"BroadcastTo", BroadcastTo},
    {"Fill", Fill},
    {"Transpose", Transpose},
    {"ReverseV2", Reverse},
    {"Tile", Tile},
    {"Pad PadV2", Pad},
    {"Slice", Slice},
    {"StridedSlice", StridedSlice},
    {"Gather GatherV2", Gather},
    {"Split", Split},
    {"SplitV", SplitV},
    {"Unpack", Unpack},
    {"Concat ConcatV2", Concat},
    {"Pack", Pack},
};

}  // namespace

Kernels RearrangingKernels() { return kRearrangingKernels; }

}  // namespace graphdef::evaluator
