// What a graph's SaveV2 and RestoreV2 nodes put in a checkpoint.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

struct CheckpointEntry {
  std::string key;
  std::string slice;               // its `shape_and_slices`, for a part of a partitioned variable
  const Node* variable = nullptr;  // null if the value is none, or cannot be traced to one
  DataType dtype = DataType::kUnknown;
  Shape shape;  // of the part, if it is one
};

// Each key and slice once, in the order of the savers, then of the restorers.
std::vector<CheckpointEntry> CheckpointEntries(const Analysis& analysis, const Graph& graph);

// Whether `node` is the constant that lists the keys of a SaveV2 or RestoreV2.
bool HoldsCheckpointKeys(const Node& node);

}  // namespace graphdef
