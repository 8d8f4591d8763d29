// Shape functions for I/O: datasets, queues, readers, parsers, tables, checkpoints and summaries.
#include <fmt/core.h>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

void ShapesFromAttr(OpContext& op) {
  SetFromShapesAttr(op, op.type().Find("shapes") != nullptr ? "shapes" : "output_shapes");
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
  if (std::ssize(components) != op.output_count()) return;
  Dims batch = Dims::Scalar();
  if (op.input_count() > 1) {
    batch = Dims{op.name() == "QueueDequeueManyV2" ? op.AsDim(1) : kUnknownDim};
  }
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
  SetArgument(op, prefix + "ragged_row_splits", Dims{DimSum(outer.count(), 1)});
  const ArgRange* dense = op.type().outputs.Find(prefix + "dense_values");
  const std::span<const Shape> shapes = op.ShapesAttr(prefix + "dense_shapes");
  if (dense == nullptr || dense->count != std::ssize(shapes)) return;
  for (int64_t i = 0; i < dense->count; ++i) op.Set(dense->begin + i, outer + Dims(shapes[i]));
}

void ParseExample(OpContext& op) {
  op.In(1, 1);
  ParseFeatures(op, "", op.In(0, 1));
}
void ParseExampleV2(OpContext& op) { ParseFeatures(op, "", op.InAtMost(0, 1)); }
void ParseSingleExample(OpContext& op) { ParseFeatures(op, "", op.In(0, 0)); }

void ParseSequenceExample(OpContext& op) {
  const Dims batch = op.InAtMost(0, 1);
  ParseFeatures(op, "context_", batch);
  ParseFeatures(op, "feature_list_", batch + Dims{kUnknownDim});
  SetArgument(op, "feature_list_dense_lengths", batch);
  SetArgument(op, "feature_list_ragged_outer_splits", Dims{DimSum(batch.count(), 1)});
  SetArgument(op, "feature_list_ragged_inner_splits", Dims{kUnknownDim});
}

void DecodePaddedRaw(OpContext& op) {
  const Dim bytes = op.AsDim(1);
  const int size = ElementSize(op.type().Type("out_type"));
  op.Set(0, op.In(0) + Dims{bytes < 0 || size == 0 ? kUnknownDim : bytes / size});
}

void SaveV2(OpContext& op) {
  for (const int64_t input : {1, 2}) op.ExpectDim(op.In(input), 0, op.input_count() - 3);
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
    {"Iterator IteratorV2 OneShotIterator AnonymousIterator AnonymousIteratorV2 "
     "AnonymousIteratorV3 IteratorFromStringHandle IteratorFromStringHandleV2 "
     "IteratorToStringHandle IteratorGetNextAsOptional IteratorGetDevice MultiDeviceIterator "
     "MultiDeviceIteratorInit MultiDeviceIteratorToStringHandle "
     "MultiDeviceIteratorFromStringHandle OptionalFromValue OptionalNone OptionalHasValue "
     "DummySeedGenerator DummyMemoryCache DummyIterationCounter AnonymousSeedGenerator "
     "AnonymousRandomSeedGenerator AnonymousMemoryCache DatasetCardinality DatasetToGraph "
     "DatasetToGraphV2 MutexV2 MutexLock",
     "-> []"},
    {"IteratorGetNext IteratorGetNextSync OptionalGetValue DatasetToSingleElement "
     "MultiDeviceIteratorGetNextFromShard",
     "[] ->", ShapesFromAttr},
    {"ReduceDataset InfeedDequeueTuple OutfeedDequeueTuple OutfeedDequeueTupleV2", ShapesFromAttr},

    {"FIFOQueueV2 PaddingFIFOQueueV2 RandomShuffleQueueV2", Queue},
    {"QueueDequeueV2 QueueDequeueManyV2 QueueDequeueUpToV2", Dequeue},
    {"FIFOQueue PaddingFIFOQueue RandomShuffleQueue PriorityQueue WholeFileReader TextLineReader "
     "TFRecordReader FixedLengthRecordReader IdentityReader HashTable MutableHashTable Barrier "
     "ConditionalAccumulator SparseConditionalAccumulator",
     "-> [2]"},
    {"PriorityQueueV2 QueueSize QueueIsClosed QueueIsClosedV2 WholeFileReaderV2 TextLineReaderV2 "
     "TFRecordReaderV2 FixedLengthRecordReaderV2 IdentityReaderV2 ReaderRead ReaderReadV2 "
     "ReaderNumRecordsProduced ReaderNumRecordsProducedV2 ReaderNumWorkUnitsCompleted "
     "ReaderNumWorkUnitsCompletedV2 AccumulatorNumAccumulated",
     "-> []"},
    {"QueueSizeV2", "S -> S"},
    {"ReaderReadUpTo ReaderReadUpToV2 MatchingFiles", "-> [?]"},
    {"ReadFile", "[] -> []"},

    {"ParseExample", ParseExample},
    {"ParseExampleV2", ParseExampleV2},
    {"ParseSingleExample", ParseSingleExample},
    {"ParseSequenceExample ParseSequenceExampleV2 ParseSingleSequenceExample",
     ParseSequenceExample},
    {"DecodeCSV DecodeJSONExample", "S -> S"},
    {"DecodeRaw", "S -> [S,?]"},
    {"DecodePaddedRaw", DecodePaddedRaw},
    {"SerializeTensor StringFormat", "-> []"},
    {"StringSplit StringSplitV2", "[?] [] -> [?,2] [?] [2]"},
    {"StringNGrams", "[?] [n] -> [?] [n]"},
    {"UnicodeDecode UnicodeDecodeWithOffsets UnicodeEncode", "-> [?]"},
    {"Substr", Broadcasting},

    {"HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2", HashTable},
    {"MutableDenseHashTableV2 AnonymousHashTable AnonymousMutableHashTable LookupTableSize "
     "LookupTableSizeV2",
     "-> []"},
    {"LookupTableFindV2", "[] ->", LookUp},

    {"SaveV2", "[] [?] [?] ->", SaveV2},
    {"RestoreV2", "[] [n] [n] -> _"},
    {"MergeV2Checkpoints", "[?] [] ->"},
    {"ShardedFilename", "[] [] [] -> []"},
    {"ShardedFilespec", "[] [] -> []"},
    {"ScalarSummary HistogramSummary ImageSummary AudioSummary AudioSummaryV2 TensorSummary "
     "TensorSummaryV2 MergeSummary SummaryWriter",
     "-> []"},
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
