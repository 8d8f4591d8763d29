// The statistics of the tensor in a Const node.
#pragma once

#include <optional>

#include "core/graph/node.h"
#include "core/schema/tensor_statistics.h"

namespace graphdef {

// Returns the statistics of the first `limit` elements, or nullopt unless `node` is a Const whose
// tensor is valid and holds real numbers.
std::optional<TensorStatistics> StatisticsOfConstant(const Node& node, int64_t limit = INT64_MAX);

}  // namespace graphdef
