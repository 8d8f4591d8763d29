// Shape functions for ops that spread tensors over devices or requests: TPU ops, collectives and
// batching.
#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void EmbeddingTable(OpContext& op) {
  if ((op.IntAttr("table_id") >= 0) == op.StringAttr("table_name").empty()) return;
  op.FailAttr("table_id", "needs either a table_id or a table_name, and not both");
}

// Reads an attr that names an axis of input 0, and cannot count from the end.
std::optional<int64_t> AxisAttr(OpContext& op, std::string_view attr, const Dims& shape) {
  return op.Axis(op.IntAttrAtLeast(attr, 0), shape.rank(), 0);
}

void AllToAll(OpContext& op) {
  Dims shape = op.In(0);
  if (!shape.ranked()) return;
  const int64_t count = op.IntAttrAtLeast("split_count", 1);
  op.ExpectDim(op.In(1, 2), 1, count);
  const std::optional<int64_t> joined = AxisAttr(op, "concat_dimension", shape);
  const std::optional<int64_t> split = AxisAttr(op, "split_dimension", shape);
  if (!joined || !split) return;
  shape = shape.With(*joined, DimProduct(shape[*joined], count));
  op.Set(0, shape.With(*split, op.Quotient(shape[*split], count)));
}

void CollectiveGather(OpContext& op) {
  const Dims input = op.InAtLeast(0, 1);
  op.Set(0, input.With(0, DimProduct(input[0], op.IntAttr("group_size"))));
}

// Returns the number of parts along each axis of a partitioned tensor.
Ints Partitions(OpContext& op, const Dims& shape, int64_t parts) {
  Ints counts(shape.rank(), 1);
  if (op.type().Find("partition_dims") != nullptr) {
    const std::span<const int64_t> listed = op.IntsAttr("partition_dims");
    if (!listed.empty() && listed.size() < counts.size()) {
      op.FailAttr("partition_dims", fmt::format("needs {} entries in partition_dims, but gets {}",
                                                counts.size(), listed.size()));
    }
    std::copy_n(listed.begin(), std::min(listed.size(), counts.size()), counts.begin());
  } else if (op.IntAttr("partition_dim") != -1) {
    if (const auto axis = AxisAttr(op, "partition_dim", shape)) counts[*axis] = parts;
  }
  return counts;
}

void CheckPartitionCount(OpContext& op, int64_t parts) {
  const std::span<const int64_t> listed = op.IntsAttr("partition_dims");
  const Dim wanted =
      op.BoolAttr("is_packed") ? 1 : Dims(Ints(listed.begin(), listed.end())).count();
  if (listed.empty() || wanted < 0 || wanted == parts) return;
  op.FailAttr("partition_dims", fmt::format("needs {} parts, but gets {}", wanted, parts));
}

void PartitionedInput(OpContext& op) {
  CheckPartitionCount(op, op.input_count());
  Dims shape = op.In(0);
  if (op.name() == "TPUPartitionedInput") {
    for (int64_t i = 1; i < op.input_count(); ++i) shape = op.Merge(shape, op.In(i));
  }
  if (shape.ranked() && op.type().outputs.TypeAt(0) != DataType::kResource) {
    const Ints counts = Partitions(op, shape, op.input_count());
    for (int64_t axis = 0; axis < shape.rank(); ++axis) {
      shape = shape.With(axis, DimProduct(shape[axis], counts[axis]));
    }
  }
  op.Set(0, shape);
}

void PartitionedOutput(OpContext& op) {
  CheckPartitionCount(op, op.output_count());
  Dims shape = op.In(0);
  if (!shape.ranked()) return;
  const Ints counts = Partitions(op, shape, op.output_count());
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    shape = shape.With(axis, op.Quotient(shape[axis], counts[axis]));
  }
  op.SetOthers(shape);
}

void SortSparseCoreTensors(OpContext& op) {
  for (const std::string_view attr : {"sample_count_list", "col_offset_list"}) {
    if (std::ssize(op.IntsAttr(attr)) == op.IntAttr("N")) continue;
    op.FailAttr(attr, fmt::format("needs {} entries in {}, but gets {}", op.IntAttr("N"), attr,
                                  op.IntsAttr(attr).size()));
  }
}

void Batch(OpContext& op) {
  for (int64_t i = 0; i < op.input_count(); ++i) op.Set(i, op.InAtLeast(i, 1).With(0, kUnknownDim));
}

void NcclReduce(OpContext& op) { op.Set(0, op.In(0)); }
void UnbatchGrad(OpContext& op) { op.Set(0, Dims::OfRank(op.In(2).rank())); }

constexpr ShapeFunction kDistributedOps[] = {
    {"NcclReduce", NcclReduce},
    {"LoadTPUEmbeddingADAMParameters LoadTPUEmbeddingAdadeltaParameters "
     "LoadTPUEmbeddingAdagradMomentumParameters LoadTPUEmbeddingAdagradParameters "
     "LoadTPUEmbeddingCenteredRMSPropParameters LoadTPUEmbeddingFTRLParameters "
     "LoadTPUEmbeddingFrequencyEstimatorParameters LoadTPUEmbeddingMDLAdagradLightParameters "
     "LoadTPUEmbeddingMomentumParameters LoadTPUEmbeddingProximalAdagradParameters "
     "LoadTPUEmbeddingProximalYogiParameters LoadTPUEmbeddingRMSPropParameters "
     "LoadTPUEmbeddingStochasticGradientDescentParameters RetrieveTPUEmbeddingADAMParameters "
     "RetrieveTPUEmbeddingAdadeltaParameters RetrieveTPUEmbeddingAdagradMomentumParameters "
     "RetrieveTPUEmbeddingAdagradParameters RetrieveTPUEmbeddingCenteredRMSPropParameters "
     "RetrieveTPUEmbeddingFTRLParameters RetrieveTPUEmbeddingFrequencyEstimatorParameters "
     "RetrieveTPUEmbeddingMDLAdagradLightParameters RetrieveTPUEmbeddingMomentumParameters "
     "RetrieveTPUEmbeddingProximalAdagradParameters RetrieveTPUEmbeddingProximalYogiParameters "
     "RetrieveTPUEmbeddingRMSPropParameters "
     "RetrieveTPUEmbeddingStochasticGradientDescentParameters",
     EmbeddingTable},
    {"AllToAll", AllToAll},
    {"CollectiveGather", CollectiveGather},
    {"TPUPartitionedInput TPUPartitionedInputV2", PartitionedInput},
    {"TPUPartitionedOutput TPUPartitionedOutputV2", PartitionedOutput},
    {"SortListOfSparseCoreCooTensors", SortSparseCoreTensors},
    {"Batch", Batch},
    {"UnbatchGrad", UnbatchGrad},
};

}  // namespace

ShapeFunctions DistributedOps() { return kDistributedOps; }

}  // namespace graphdef::shapes
