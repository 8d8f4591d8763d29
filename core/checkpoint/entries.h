// Lists the checkpoint entries that a graph's SaveV2 and RestoreV2 nodes write and read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

class ShapeInference;

struct CheckpointEntry {
  std::string key;
  std::string slice;               // `shape_and_slices`, for a part of a partitioned variable
  const Node* variable = nullptr;  // null if the value cannot be traced to a variable
  // The variable's name in the program that saved it, or "" if that is unknown. The exporter may
  // give the node another: `dense/kernel` of Keras 3 becomes `Variable_8`.
  std::string variable_name;
  DataType dtype = DataType::kUnknown;
  Shape shape;  // for a part of a partitioned variable, the shape of that part
  // The RestoreV2 that reads the entry, and the node that assigns the result. Either may be null.
  const Node* restorer = nullptr;
  const Node* assignment = nullptr;
  bool hit_limit = false;  // `slice` was truncated, or the search for `variable` was stopped
};

// Returns one entry per distinct key and slice: first those of SaveV2 nodes, then of RestoreV2.
std::vector<CheckpointEntry> CheckpointEntries(const ShapeInference& shapes, const Graph& graph);

// Returns the entries that the given RestoreV2 nodes read. Only those of variables have a shape.
std::vector<CheckpointEntry> EntriesOfRestorers(const Graph& graph,
                                                std::span<const Node* const> restorers);

// Whether `node` is the constant that lists the keys of a SaveV2 or RestoreV2.
bool HoldsCheckpointKeys(const Node& node);

}  // namespace graphdef
