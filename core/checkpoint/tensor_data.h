// Reads the bytes of a stored tensor, in pieces of a fixed size.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/checkpoint/folder.h"
#include "core/schema/tensor_statistics.h"

namespace graphdef {

// Computes the tensor's checksum as TensorFlow does, and counts its NaNs. The checkpoint must hold
// the tensor. `on_read` is given the size of each piece that is read.
DataCheck CheckData(const Checkpoint& checkpoint, const StoredTensor& tensor,
                    const std::function<void(uint64_t)>& on_read);

// Returns the statistics of the first `limit` elements of all `parts` together, or nullopt if they
// are not real numbers or cannot be read.
std::optional<TensorStatistics> StatisticsOf(const Checkpoint& checkpoint,
                                             std::span<const StoredTensor* const> parts,
                                             int64_t limit = INT64_MAX);

// Returns the bytes of each of the first `limit` elements, with strings cut to `longest_string`
// bytes. Returns nullopt for variants, and if the tensor cannot be read.
std::optional<std::vector<std::string>> ElementsOf(const Checkpoint& checkpoint,
                                                   const StoredTensor& tensor, int64_t limit,
                                                   size_t longest_string = SIZE_MAX);

}  // namespace graphdef
