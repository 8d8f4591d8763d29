// Lists the checkpoint entries that a graph's SaveV2 and RestoreV2 nodes write and read.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

struct CheckpointEntry {
  std::string key;
  std::string slice;               // `shape_and_slices`, for a part of a partitioned variable
  const Node* variable = nullptr;  // null if the value cannot be traced to a variable
  DataType dtype = DataType::kUnknown;
  Shape shape;  // for a part of a partitioned variable, the shape of that part
};

// Returns one entry per distinct key and slice: first those of SaveV2 nodes, then of RestoreV2.
std::vector<CheckpointEntry> CheckpointEntries(const Analysis& analysis, const Graph& graph);

// Whether `node` is the constant that lists the keys of a SaveV2 or RestoreV2.
bool HoldsCheckpointKeys(const Node& node);

}  // namespace graphdef
