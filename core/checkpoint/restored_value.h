// The values that a restore op would give a variable.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/checkpoint/folder.h"
#include "core/checkpoint/restore.h"
#include "core/support/byte_source.h"

namespace graphdef {

// Both take a tensor whose lookup is kFound.
std::vector<int64_t> RestoredDims(const RestoredTensor& tensor);

// Returns the elements in the form of `tensor_content`; they must have a fixed size. Unless slices
// have to be cut or joined, the bytes stay in their shard until they are read.
std::shared_ptr<const ByteSource> RestoredContent(std::shared_ptr<const Checkpoint> checkpoint,
                                                  const RestoredTensor& tensor);

}  // namespace graphdef
