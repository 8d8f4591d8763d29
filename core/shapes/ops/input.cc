// Shape functions for I/O: datasets, queues, readers, parsers, tables, checkpoints and summaries.
#include <fmt/core.h>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void ShapesFromAttr(OpContext& op) {
  SetFromShapesAttr(op, op.type().Find("shapes") != nullptr ? "shapes" : "output_shapes");
}

// Unlike the other ops with a list of shapes, these may list too few.
void ListedShapes(OpContext& op) {
  const std::span<const Shape> shapes =
      op.ShapesAttr(op.name() == "XlaCustomCallV2" ? "result_shapes" : "shapes");
  for (int64_t i = 0; i < std::ssize(shapes); ++i) op.Set(i, Dims(shapes[i]));
}

// Stores the component shapes in the queue's handle for the dequeue ops to use. TensorFlow's
// importer does not do this.
void Queue(OpContext& op) {
  std::vector<Held> components;
  if (op.MayDeduce()) {
    for (const Shape& shape : op.ShapesAttr("shapes")) {
      components.push_back({op.values().Get(Dims(shape))});
    }
  }
  op.Set(0, op.values().Get(Dims::Scalar(), {}, components));
}

void Dequeue(OpContext& op) {
  const std::span<const Held> components = op.Input(0)->held;
  Dims batch = Dims::Scalar();
  if (op.input_count() > 1) {
    const bool is_exact = op.name() == "QueueDequeueManyV2" && op.In(1).rank() == 0;
    batch = Dims{is_exact ? op.AsDim(1) : kUnknownDim};
  }
  if (std::ssize(components) != op.output_count()) return;
  for (int64_t i = 0; i < op.output_count(); ++i) {
    op.Set(i, batch + Dims(components[i].value->shape));
  }
}

// Sets every tensor of the output argument `arg` to `shape`.
void SetArgument(OpContext& op, std::string_view arg, const Dims& shape) {
  const ArgRange* range = op.type().outputs.Find(arg);
  if (range == nullptr || range->begin + range->count > op.settable_outputs()) return;
  for (int64_t i = 0; i < range->count; ++i) op.Set(range->begin + i, shape);
}

// Sets the outputs for the features whose output and attr names start with `prefix`. `outer` holds
// the leading dimensions, such as the batch, that precede each feature's own shape.
void ParseFeatures(OpContext& op, const std::string& prefix, const Dims& outer) {
  const Dim rank = DimSum(outer.rank(), 1);
  SetArgument(op, prefix + "sparse_indices", Dims{kUnknownDim, rank});
  SetArgument(op, prefix + "sparse_values", Dims{kUnknownDim});
  SetArgument(op, prefix + "sparse_shapes", Dims{rank});
  SetArgument(op, prefix + "ragged_values", Dims{kUnknownDim});
  // For a single Example, the kernel leaves the row splits empty.
  const Dim rows = prefix.empty() && outer.rank() == 0 ? kUnknownDim : outer.count();
  SetArgument(op, prefix + "ragged_row_splits", Dims{DimSum(rows, 1)});
  const ArgRange* indices = op.type().outputs.Find(prefix + "sparse_indices");
  const ArgRange* values = op.type().outputs.Find(prefix + "sparse_values");
  if (indices != nullptr && values != nullptr && indices->count != values->count) {
    op.FailAttr(prefix + "sparse_types",
                fmt::format("needs {} entries in {}sparse_types, but gets {}", indices->count,
                            prefix, values->count));
  }
  const ArgRange* dense = op.type().outputs.Find(prefix + "dense_values");
  const std::span<const Shape> shapes = op.ShapesAttr(prefix + "dense_shapes");
  if (dense == nullptr) return;
  if (dense->count != std::ssize(shapes)) {
    // TensorFlow's importer does not count these shapes.
    if (op.name() == "ParseSingleSequenceExample" && prefix == "feature_list_") return;
    op.FailAttr(prefix + "dense_shapes",
                fmt::format("needs {} shapes in {}dense_shapes, but gets {}", dense->count, prefix,
                            shapes.size()));
    return;
  }
  for (int64_t i = 0; i < dense->count; ++i) {
    const Dims shape(shapes[i]);
    if (prefix.empty() && !shape.Drop(1).is_full()) {
      op.FailAttr("dense_shapes",
                  fmt::format("allows only the first dimension of a dense shape to be unknown, but "
                              "gets {}",
                              ToString(shape)));
    }
    op.Set(dense->begin + i, outer + shape);
  }
}

void ParseExample(OpContext& op) {
  op.In(1, 1);
  ParseFeatures(op, "", op.In(0, 1));
}
void ParseExampleV2(OpContext& op) { ParseFeatures(op, "", op.InAtMost(0, 1)); }
void ParseSingleExample(OpContext& op) { ParseFeatures(op, "", op.In(0, 0)); }

void ParseSequenceExample(OpContext& op) {
  const Dims batch = op.name() == "ParseSingleSequenceExample" ? op.In(0, 0) : op.InAtMost(0, 1);
  ParseFeatures(op, "context_", batch);
  ParseFeatures(op, "feature_list_", batch + Dims{kUnknownDim});
  SetArgument(op, "feature_list_dense_lengths", batch);
  SetArgument(op, "feature_list_ragged_outer_splits", Dims{DimSum(batch.count(), 1)});
  SetArgument(op, "feature_list_ragged_inner_splits", Dims{kUnknownDim});
}

void DecodePaddedRaw(OpContext& op) {
  const Dim bytes = op.AsDim(1);
  const int size = ElementSize(op.type().Type("out_type"));
  op.Set(0, op.In(0) + Dims{op.Quotient(bytes, size, 1)});
}

void DecodeProto(OpContext& op) {
  op.Set(0, op.In(0) + Dims{op.output_count() - 1});
  op.SetOthers(op.In(0) + Dims{kUnknownDim});
}

void CheckRecordDefaults(OpContext& op) {
  const ArgRange* defaults = op.type().inputs.Find("record_defaults");
  if (defaults == nullptr) return;
  for (int64_t input = defaults->begin; input < defaults->begin + defaults->count; ++input) {
    if (op.InAtMost(input, 1)[0] > 1) op.Fail("needs at most one default for a column", {input});
  }
}

// The vectors between the file name and the tensors have an entry for each tensor.
void Save(OpContext& op) {
  const int64_t first = op.name() == "Save" ? 2 : 3;
  for (int64_t i = 1; i < first; ++i) op.ExpectDim(op.In(i, 1), 0, op.input_count() - first);
}

void HashTable(OpContext& op) {
  op.SetHandle(0,
               op.name() == "HashTableV2" || op.name() == "MutableHashTableV2"
                   ? Dims::Scalar()
                   : op.ShapeAttr("value_shape"),
               op.type().Type("value_dtype"));
}

void LookUp(OpContext& op) { op.Set(0, op.In(1) + op.Contents(0)); }

constexpr ShapeFunction kInputOps[] = {
    {"IteratorGetNext IteratorGetNextSync OptionalGetValue DatasetToSingleElement "
     "MultiDeviceIteratorGetNextFromShard",
     "[] ->", ShapesFromAttr},
    {"ReduceDataset OutfeedDequeueTuple OutfeedDequeueTupleV2 GetElementAtIndex "
     "UncompressElement",
     ShapesFromAttr},
    {"InfeedDequeueTuple XlaCustomCallV2", ListedShapes},

    {"FIFOQueueV2 PaddingFIFOQueueV2 RandomShuffleQueueV2", Queue},
    {"QueueDequeueV2 QueueDequeueManyV2 QueueDequeueUpToV2", Dequeue},

    {"ParseExample", ParseExample},
    {"ParseExampleV2", ParseExampleV2},
    {"ParseSingleExample", ParseSingleExample},
    {"ParseSequenceExample ParseSequenceExampleV2 ParseSingleSequenceExample",
     ParseSequenceExample},
    {"DecodeCSV CSVDataset CSVDatasetV2 ExperimentalCSVDataset", CheckRecordDefaults},
    {"DecodePaddedRaw", DecodePaddedRaw},
    {"DecodeProtoV2", DecodeProto},
    {"Substr", Broadcasting},

    {"HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2", HashTable},
    {"LookupTableFindV2", "[] ->", LookUp},

    {"Save SaveSlices SaveV2", Save},
};

}  // namespace

constinit const ShapeFunction kDatasetOp{"", "-> []"};

void SetFromShapesAttr(OpContext& op, std::string_view attr) {
  const std::span<const Shape> shapes = op.ShapesAttr(attr);
  if (std::ssize(shapes) != op.output_count()) {
    op.FailAttr(attr, fmt::format("needs {} shapes in {}, but gets {}", op.output_count(), attr,
                                  shapes.size()));
    return;
  }
  for (int64_t i = 0; i < op.output_count(); ++i) op.Set(i, Dims(shapes[i]));
}

ShapeFunctions InputOps() { return kInputOps; }

}  // namespace graphdef::shapes
