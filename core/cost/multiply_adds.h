// Counts the multiply-adds of one convolution, matrix product, einsum or fused recurrent cell.
#pragma once

#include <cstdint>
#include <span>

#include "core/graph/node_type.h"
#include "core/shapes/dims.h"

namespace graphdef::cost {

enum class Product : uint8_t {
  kNone,
  kOpaque,  // the op may multiply matrices, but there is no formula for it
  kConvolution,
  kInputGradient,  // also a transposed convolution
  kFilterGradient,
  kMatrix,
  kEinsum,
  kCell,
};

Product ProductOf(const NodeType& type);

// Returns kUnknownDim if a size that matters is unknown. `output` is the shape of output 0.
int64_t MultiplyAdds(Product product, const NodeType& type, std::span<const shapes::Dims> inputs,
                     const shapes::Dims& output);

}  // namespace graphdef::cost
