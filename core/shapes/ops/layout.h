// Helpers that constant-fold ops which rearrange the elements of small tensors.
#pragma once

#include <functional>

#include "core/shapes/op_context.h"

namespace graphdef::shapes {

// Whether `shape` is known to have between 1 and kMaxElements elements, and so can be folded.
bool IsSmall(const Dims& shape);

// Builds the elements of a small tensor of shape `to` from `elements`, whose shape is `from`.
// `source_of` maps each output index to an input index. An input index that is out of range gives
// kUnknownElement.
Ints Rearranged(const Ints& elements, const Dims& from, const Dims& to,
                const std::function<Ints(const Ints& index)>& source_of);

// Sets `output` to `shape`. If `input` can be folded, also sets the elements, using Rearranged.
void SetRearranged(OpContext& op, int64_t output, const Dims& shape, int64_t input,
                   const std::function<Ints(const Ints& index)>& source_of);

// Sets output 0 to `shape`. If input 0 can be folded, also copies its elements in order.
void SetReshaped(OpContext& op, const Dims& shape);

}  // namespace graphdef::shapes
