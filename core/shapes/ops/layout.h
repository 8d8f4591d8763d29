// Moving the elements of small tensors about, for the ops whose results are folded.
#pragma once

#include <functional>

#include "core/shapes/op_context.h"

namespace graphdef::shapes {

// Whether a tensor of this shape has elements, and few enough to keep.
bool IsSmall(const Dims& shape);

// The elements of a small tensor of shape `to`, each taken from where `source_of` says in
// `elements`, whose shape is `from`. An index outside that gives an unknown element.
Ints Rearranged(const Ints& elements, const Dims& from, const Dims& to,
                const std::function<Ints(const Ints& index)>& source_of);

// Sets `output` to `shape`, with elements rearranged from those of `input` if it may be folded.
void SetRearranged(OpContext& op, int64_t output, const Dims& shape, int64_t input,
                   const std::function<Ints(const Ints& index)>& source_of);

// Sets output 0 to the elements of input 0, in their order, in another shape.
void SetReshaped(OpContext& op, const Dims& shape);

}  // namespace graphdef::shapes
