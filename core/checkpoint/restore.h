// What a loader reads from a checkpoint when it runs the restore op of a meta graph.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/checkpoint/entries.h"
#include "core/checkpoint/index.h"
#include "core/support/interrupt.h"

namespace graphdef {

// One tensor that the restore op asks for, and what the index answers.
struct RestoredTensor {
  enum class Lookup : uint8_t {
    kFound,
    kIndexDamaged,
    kMissingKey,
    kOtherType,
    kOtherFullShape,  // The graph asks for a slice of a variable of another shape.
    kMissingSlice,
    kOtherSlices,  // The stored slices would have to be cut or joined, which the dtype does not
                   // allow.
  };

  CheckpointEntry entry;
  Lookup lookup = Lookup::kFound;
  const StoredTensor* stored = nullptr;    // The index's entry for the key, if it has one.
  std::vector<const StoredTensor*> parts;  // If it is found, the tensors whose bytes are read.
};

// Returns the tensors that loading any of `graphs` restores. One that several graphs restore alike
// is listed once.
std::vector<RestoredTensor> RestoredTensors(std::span<const Graph* const> graphs,
                                            const CheckpointIndex& index,
                                            const Interrupt& interrupt = {});

RestoredTensor LookUpEntry(CheckpointEntry entry, const CheckpointIndex& index,
                           const Interrupt& interrupt = {});

// Names an entry for a message, as the model's author knows it: `"dense/kernel"`, followed by
// `(root.layers[0].kernel)` if the checkpoint is object-based.
std::string VariableLabel(const CheckpointEntry& entry);

}  // namespace graphdef
