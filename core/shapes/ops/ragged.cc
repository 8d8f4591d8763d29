// Shape functions for ragged tensors, which a graph represents as flat values and row splits. A
// tensor of n rows has n + 1 splits.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/ops/families.h"
#include "core/text/quote.h"

namespace graphdef::shapes {
namespace {

constexpr std::string_view kPartitionTypes[] = {
    "FIRST_DIM_SIZE", "VALUE_ROWIDS", "ROW_LENGTHS", "ROW_SPLITS", "ROW_LIMITS", "ROW_STARTS",
};

Dims RowsOf(OpContext& op, int64_t splits_input) {
  const Dim splits = op.In(splits_input)[0];
  if (splits == 0) op.Fail("needs at least one row split", {splits_input});
  return {splits > 0 ? splits - 1 : kUnknownDim};
}

void RaggedToDense(OpContext& op) {
  const AttrValue* partitions = op.type().Find("row_partition_types");
  if (partitions == nullptr) return;
  constexpr int64_t kFirstPartition = 3;
  const int64_t given = op.input_count() - kFirstPartition;
  if (given != std::ssize(partitions->strings())) {
    op.FailAttr("row_partition_types", fmt::format("needs {} row_partition_types, but gets {}",
                                                   given, partitions->strings().size()));
  }
  int64_t ragged_rank = 0;
  int64_t input = kFirstPartition;
  for (const std::string_view kind : partitions->strings()) {
    if (std::ranges::count(kPartitionTypes, kind) == 0) {
      op.FailAttr("row_partition_types", fmt::format("knows no partition type {}", Quoted(kind)));
    }
    const bool is_size = kind == "FIRST_DIM_SIZE";
    op.In(input++, is_size ? 0 : 1);
    ragged_rank += is_size ? 0 : 1;
  }
  const Dims natural = Dims::OfRank(ragged_rank + 1) + op.In(1).From(1);
  const Dims asked = op.In(0).rank() == 1 ? op.AsShape(0) : Dims();
  op.Set(0, Merged(natural, asked).value_or(asked));
}

void RaggedFromVariant(OpContext& op) {
  const int64_t inner = op.IntAttr("input_ragged_rank");
  if (inner >= 0) op.In(0, op.IntAttr("output_ragged_rank") - inner);
}

void RaggedGather(OpContext& op) {
  op.In(op.input_count() - 1, op.output_count() - op.IntAttr("PARAMS_RAGGED_RANK"));
  op.Set(op.output_count() - 1, Dims{kUnknownDim} + op.In(op.input_count() - 2).From(1));
}

void RaggedRange(OpContext& op) {
  Dims rows;  // A scalar operand applies to every row.
  bool are_scalars = true;
  for (int64_t i = 0; i < op.input_count(); ++i) {
    if (op.In(i).rank() == 1) rows = op.Merge(rows, op.In(i));
    are_scalars = are_scalars && op.In(i).rank() == 0;
  }
  op.Set(0, Dims{are_scalars ? 2 : DimSum(rows[0], 1)});
}

void RaggedToVariant(OpContext& op) {
  op.Set(0, op.BoolAttr("batched_input") ? RowsOf(op, 0) : Dims::Scalar());
}

void RaggedToVariantGradient(OpContext& op) {
  if (op.InAtMost(2, 1).rank() == 1) op.Set(0, op.AsShape(2));
}

void UnicodeDecode(OpContext& op) { op.Set(0, Dims{DimSum(op.In(0).count(), 1)}); }
void UnicodeEncode(OpContext& op) { op.Set(0, RowsOf(op, 1)); }

constexpr ShapeFunction kRaggedOps[] = {
    {"RaggedTensorToTensor", RaggedToDense},
    {"RaggedGather", "-> [?] _", RaggedGather},
    {"RaggedTensorFromVariant", RaggedFromVariant},
    {"RaggedRange", RaggedRange},
    {"RaggedTensorToVariant", RaggedToVariant},
    {"RaggedTensorToVariantGradient", RaggedToVariantGradient},
    {"UnicodeDecode UnicodeDecodeWithOffsets", UnicodeDecode},
    {"UnicodeEncode", UnicodeEncode},
};

}  // namespace

ShapeFunctions RaggedOps() { return kRaggedOps; }

}  // namespace graphdef::shapes
