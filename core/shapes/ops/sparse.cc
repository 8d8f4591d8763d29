// Shape functions for sparse and ragged tensors, which a graph represents as several dense tensors.
#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void SparseDenseMatMul(OpContext& op) {
  const Dims a = op.WithRank(op.AsShape(2), 2);
  const Dims b = op.In(3, 2);
  const bool adjoint_a = op.BoolAttr("adjoint_a");
  const bool adjoint_b = op.BoolAttr("adjoint_b");
  op.MergeDim(a, adjoint_a ? 0 : 1, b, adjoint_b ? 1 : 0);
  op.Set(0, Dims{a[adjoint_a ? 1 : 0], b[adjoint_b ? 0 : 1]});
}

void SparseToDense(OpContext& op) {
  const Dim rank = op.In(1, 1)[0];
  op.Set(0, op.Constant(1) || op.MayDeduce() ? op.AsShape(1) : Dims::OfRank(rank));
}

void FillEmptyRows(OpContext& op) { op.Set(2, Dims{op.AsShape(2)[0]}); }

void RaggedToDense(OpContext& op) {
  const AttrValue* partitions = op.type().Find("row_partition_types");
  if (partitions == nullptr) return;
  int64_t ragged_rank = 0;
  for (const std::string_view kind : partitions->strings()) ragged_rank += kind != "FIRST_DIM_SIZE";
  const Dims natural = Dims::OfRank(ragged_rank + 1) + op.In(1).From(1);
  const Dims asked = op.In(0).rank() == 1 ? op.AsShape(0) : Dims();
  op.Set(0, Merged(natural, asked).value_or(asked));
}

void RaggedGather(OpContext& op) {
  op.Set(op.output_count() - 1, Dims{kUnknownDim} + op.In(op.input_count() - 2).From(1));
}

constexpr ShapeFunction kSparseOps[] = {
    {"SparseToDense", SparseToDense},
    {"SparseTensorDenseMatMul", "[?,?] [?] -> _", SparseDenseMatMul},
    {"SparseTensorDenseAdd", "_ _ _ S -> S"},
    {"SparseReorder", "[n,r] [v] [?] -> [n,r] [v]"},
    {"SparseReshape", "[n,?] [?] [r] -> [n,r] [r]"},
    {"SparseFillEmptyRows", "[n,r] [n] [r] [] -> [?,r] [?] [?] [n]", FillEmptyRows},
    {"SparseFillEmptyRowsGrad", "[n] [?] -> [n] []"},
    {"SparseAdd", "_ _ [r] -> [?,r] [?] [r]"},
    {"SparseSlice", "-> [?,?] [?] _"},
    {"SparseConcat", "[?,r] [?] [s] -> [?,r] [?] [s]"},
    {"SparseSoftmax", "[?,?] [n] [?] -> [n]"},
    {"SparseDenseCwiseMul SparseDenseCwiseDiv SparseDenseCwiseAdd", "[n,?] -> [n]"},
    {"SparseCross SparseCrossV2 SparseCrossHashed", "-> [?,2] [?] [2]"},
    {"SerializeSparse", "[?,?] [?] [?] -> [3]"},
    {"SerializeManySparse", "[?,?] [?] [?] -> [?,3]"},
    {"DeserializeSparse DeserializeManySparse TakeManySparseFromTensorsMap "
     "DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation",
     "-> [?,?] [?] [?]"},
    {"AddSparseToTensorsMap", "-> []"},
    {"AddManySparseToTensorsMap", "-> [?]"},
    {"SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", "[?,S] [n] [n] -> [?,S]"},
    {"SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments "
     "SparseSegmentSqrtNWithNumSegments SparseSegmentSumGrad SparseSegmentMeanGrad "
     "SparseSegmentSqrtNGrad",
     "[?,S] [n] [n] #k -> [k,S]"},
    {"SparseSegmentSumGradV2 SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2",
     "[?,S] [n] [n] [] -> [?,S] [?]"},
    {"RaggedTensorToTensor", RaggedToDense},
    {"RaggedTensorToSparse", "-> [?,?] [?] [?]"},
    {"RaggedRange", "-> [?]"},
    {"RaggedGather", "-> [?] _", RaggedGather},
};

}  // namespace

ShapeFunctions SparseOps() { return kSparseOps; }

}  // namespace graphdef::shapes
