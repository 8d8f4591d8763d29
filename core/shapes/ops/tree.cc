// Shape functions for boosted trees.
#include <algorithm>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// The features are the last inputs. In training, the cached trees and nodes precede them, and
// TensorFlow's importer compares only the rows of those.
void PredictWithTrees(OpContext& op) {
  const int64_t first = op.input_count() - op.IntAttr("num_bucketized_features");
  for (int64_t input = first; input < op.input_count(); ++input) {
    op.InAtMost(input, 2);
    if (first == 1) op.MergeDim(op.In(first), 0, op.In(input), 0);
  }
  const Dims last = op.In(op.input_count() - 1);
  if (first > 1) op.MergeDim(op.In(1, 1), 0, op.In(2, 1), 0);
  op.SetOthers(Dims{last[0]});
  if (op.name() == "BoostedTreesExampleDebugOutputs") return;
  op.Set(0, Dims{last[0], std::max(op.IntAttr("logits_dimension"), kUnknownDim)});
}

void Bucketize(OpContext& op) {
  for (int64_t i = 0; i < op.input_count() / 2; ++i) {
    op.MergeDim(op.In(0), 0, op.In(i, 1), 0);
    op.Set(i, op.In(i, 1));
  }
}

void AggregateTreeStatistics(OpContext& op) {
  op.Set(0, Dims{op.IntAttr("max_splits"), op.In(3)[1], DimSum(op.IntAttr("num_buckets"), 1),
                 DimSum(op.In(1)[1], op.In(2)[1])});
}

// Each feature has a list of candidate splits, which the lists that follow `node_ids` describe.
void UpdateEnsemble(OpContext& op) {
  const ArgRange* nodes = op.type().inputs.Find("node_ids");
  if (nodes == nullptr) return;
  for (const std::string_view name :
       {"gains", "thresholds", "left_node_contribs", "right_node_contribs"}) {
    const ArgRange* arg = op.type().inputs.Find(name);
    for (int64_t i = 0; arg != nullptr && i < arg->count; ++i) {
      const Dims list = op.In(arg->begin + i, name.ends_with("contribs") ? 2 : 1);
      op.MergeDim(op.In(nodes->begin + i, 1), 0, list, 0);
    }
  }
}

constexpr ShapeFunction kTreeOps[] = {
    {"BoostedTreesPredict BoostedTreesTrainingPredict BoostedTreesExampleDebugOutputs",
     PredictWithTrees},
    {"BoostedTreesBucketize", Bucketize},
    {"BoostedTreesAggregateStats", "[n] [n,?] [?,?] [?,?] -> ; [n] _ [n,?] -> ; [n] _ _ [n,?] ->",
     AggregateTreeStatistics},
    {"BoostedTreesUpdateEnsemble", UpdateEnsemble},
};

}  // namespace

ShapeFunctions TreeOps() { return kTreeOps; }

}  // namespace graphdef::shapes
