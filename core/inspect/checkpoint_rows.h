// Pairs the checkpoint entries of a graph with the tensors that a checkpoint really holds.
#pragma once

#include <vector>

#include "core/checkpoint/entries.h"
#include "core/checkpoint/index.h"

namespace graphdef {

struct CheckpointRow {
  CheckpointEntry entry;  // If only the checkpoint has the key, this describes the stored tensor.
  bool is_in_graph = false;
  // It is null if the key is not stored. If the graph and the checkpoint partition a variable
  // differently, the graph's rows have the whole variable here, and each stored slice has a row
  // too.
  const StoredTensor* stored = nullptr;
};

// Returns a row for each of `entries`, and then one for each other tensor of `index`.
std::vector<CheckpointRow> CheckpointRows(std::vector<CheckpointEntry> entries,
                                          const CheckpointIndex& index);

}  // namespace graphdef
