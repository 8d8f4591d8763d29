// Generates the text format of shapes, and of constants that the user types.
#pragma once

#include <string>
#include <string_view>

#include "core/schema/attr_value.h"

namespace graphdef::refactor {

// Returns the fields of a TensorProto on one line. `value` is a scalar, a `[vector]`, or
// TensorProto fields in which `dtype` is optional. A scalar fills `shape` if that shape is fully
// known. Throws InputError if `value` is invalid.
std::string TensorFields(std::string_view value, DataType type, const Shape& shape);

// Returns the fields of a TensorShapeProto on one line, each followed by a space.
std::string ShapeFields(const Shape& shape);

}  // namespace graphdef::refactor
