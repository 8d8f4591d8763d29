// Kernel checks for the ranks and sizes of operands, and for string attrs.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>

#include "core/shapes/kernels/kernel_checks.h"

namespace graphdef::shapes {
namespace {

void ExpectNonNegative(OpContext& op, int64_t input, std::string_view noun) {
  for (const int64_t number : KnownElements(op, input)) {
    if (number < 0) op.Fail(fmt::format("cannot use the negative {} {}", noun, number), {input});
  }
}

void SizesInFirst(OpContext& op) { ExpectNonNegative(op, 0, "size"); }
void SizesInSecond(OpContext& op) { ExpectNonNegative(op, 1, "size"); }
void TileMultiples(OpContext& op) { ExpectNonNegative(op, 1, "multiple"); }
void PadAmounts(OpContext& op) { ExpectNonNegative(op, 1, "padding"); }

// REFLECT does not repeat the border, so it has one element less to mirror.
void MirroredAmounts(OpContext& op) {
  const std::span<const int64_t> amounts = op.Input(1)->elements;
  const int64_t border = op.StringAttr("mode") == "REFLECT" ? 1 : 0;
  for (int64_t i = 0; i < std::ssize(amounts); ++i) {
    const Dim size = op.In(0)[i / 2];
    if (size < 1 || amounts[i] <= size - border) continue;
    op.Fail(fmt::format("can pad a dimension of size {} by at most {}, but gets {}", size,
                        size - border, amounts[i]),
            {0, 1});
  }
}

void SliceBounds(OpContext& op) {
  ExpectNonNegative(op, 1, "start");
  const Ints starts = op.Elements(1).value_or(Ints());
  const Ints sizes = op.Elements(2).value_or(Ints());
  for (int64_t axis = 0; axis < std::min(std::ssize(starts), std::ssize(sizes)); ++axis) {
    const Dim size = op.In(0)[axis];
    const int64_t start = std::max<int64_t>(starts[axis], 0);
    if (size < 0 || std::max<int64_t>(sizes[axis], 0) <= size - start) continue;
    op.Fail(fmt::format("reads past the end of dimension {}, which has size {}", axis, size), {0});
  }
}

void OneHotAxis(OpContext& op) {
  const int64_t rank = op.In(0).rank();
  if (const int64_t axis = op.IntAttr("axis"); rank >= 0 && axis > rank) {
    op.FailAttr("axis", fmt::format("cannot insert axis {} at rank {}", axis, rank), {0});
  }
}

void OneFreeSize(OpContext& op) {
  if (std::ranges::count(KnownElements(op, 1), -1) > 1)
    op.Fail("can infer only one size, but gets -1 twice", {1});
}

void OneEllipsis(OpContext& op) {
  if (std::popcount(static_cast<uint32_t>(op.IntAttr("ellipsis_mask"))) > 1) {
    op.FailAttr("ellipsis_mask", "can have only one bit set in ellipsis_mask");
  }
}

void BandWidths(OpContext& op) {
  const Dims matrix = op.InAtLeast(0, 2);
  for (const int64_t input : {1, 2}) {
    const Dim size = matrix[input - 3];
    const int64_t width = op.Number(input).value_or(0);
    if (size < 0 || width <= size) continue;
    op.Fail(fmt::format("cannot keep {} diagonals of a dimension of size {}", width, size),
            {0, input});
  }
}

void ClipBounds(OpContext& op) {
  for (const int64_t input : {1, 2}) {
    if (op.In(input).rank() > 0) op.Merge(op.In(0), op.In(input));
  }
}

void EqualCounts(OpContext& op) {
  const Dim first = op.In(0).count();
  const Dim second = op.In(1).count();
  if (first < 0 || second < 0 || first == second) return;
  op.Fail(fmt::format("needs equally many elements, but gets {} and {}", first, second), {0, 1});
}

void BroadcastableSizes(OpContext& op) {
  const Ints first = op.Constant(0).value_or(Ints());
  const Ints second = op.Constant(1).value_or(Ints());
  for (size_t back = 1; back <= std::min(first.size(), second.size()); ++back) {
    const int64_t x = first[first.size() - back];
    const int64_t y = second[second.size() - back];
    if (x != y && x != 1 && y != 1)
      op.Fail(fmt::format("cannot broadcast {} with {}", x, y), {0, 1});
  }
}

void ValidPattern(OpContext& op) {
  const RE2 pattern(std::string(op.StringAttr("pattern")), RE2::Quiet);
  if (!pattern.ok()) op.FailAttr("pattern", "needs a valid RE2 pattern: " + pattern.error());
}

void KnownEncoding(OpContext& op) {
  const std::string_view encoding = op.StringAttr("encoding");
  if (encoding.empty() || encoding == "utf-8") return;
  op.FailAttr("encoding", "needs the encoding to be utf-8 or empty");
}

void KnownExecutor(OpContext& op) {
  const std::string_view type = op.StringAttr("executor_type");
  if (type.empty() || type == "DEFAULT" || type == "SINGLE_THREADED_EXECUTOR") return;
  op.FailAttr("executor_type",
              "needs the executor_type to be DEFAULT, SINGLE_THREADED_EXECUTOR or empty");
}

constexpr ShapeFunction kOperandChecks[] = {
    {"OneHot", "_ [] [] [] ->", OneHotAxis},
    {"Reshape", OneFreeSize},
    {"StridedSlice", OneEllipsis},
    {"SplitV", "_ [?] ->"},
    {"PadV2", "_ _ [] ->", PadAmounts},
    {"Pad", PadAmounts},
    {"MirrorPad", MirroredAmounts},
    {"Tile", TileMultiples},
    {"Slice", SliceBounds},
    {"Split", "[] ->"},
    {"TopKV2", "_ [] ->"},
    {"BroadcastTo", SizesInSecond},
    {"RandomUniform RandomStandardNormal TruncatedNormal", SizesInFirst},
    {"MatrixBandPart", "_ [] [] ->", BandWidths},
    {"ClipByValue", ClipBounds},
    {"TanhGrad SigmoidGrad SqrtGrad RsqrtGrad ReciprocalGrad", EqualCounts},
    {"BroadcastGradientArgs BroadcastArgs", "[?] [?] ->", BroadcastableSizes},
    {"StaticRegexReplace StaticRegexFullMatch", ValidPattern},
    {"StringLower StringUpper", KnownEncoding},
    {"PartitionedCall StatefulPartitionedCall", KnownExecutor},
};

}  // namespace

ShapeFunctions OperandChecks() { return kOperandChecks; }

}  // namespace graphdef::shapes
