// Compares attr values as TensorFlow does, by all the elements of their tensors.
#pragma once

#include "core/syntax/tree.h"

namespace graphdef {

// Returns whether two AttrValue messages are equal. Two tensors are equal if they decode to the
// same bits, however they are written. The trees must be parsed with `collapse_runs` off. Throws
// InputError if a value is in a binary file that has changed.
bool SameAttrValue(Field a, Field b);

// Compares the `attr` maps of two messages, such as NodeDefs, with SameAttrValue.
bool SameAttrMap(Field a, Field b);

}  // namespace graphdef
