// Compares attr values as TensorFlow does, by all the elements of their tensors.
#pragma once

#include <string>

#include "core/syntax/tree.h"

namespace graphdef {

// Returns whether two AttrValue messages are equal. Two tensors are equal if they decode to the
// same bits, however they are written. The trees must be parsed with `collapse_runs` off. Throws
// InputError if a value is in a binary file that has changed.
bool SameAttrValue(Field a, Field b);

// Compares the `attr` maps of two messages, such as NodeDefs, with SameAttrValue.
bool SameAttrMap(Field a, Field b);

// Returns bytes that are the same for two TensorProtos of one dtype and shape if, and only if, they
// are equal. For numbers, they are those of `tensor_content` without the repeats of the last one.
std::string CanonicalElements(Field tensor);

}  // namespace graphdef
