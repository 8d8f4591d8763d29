// The text of shapes, and of a constant that a user types.
#pragma once

#include <string>
#include <string_view>

#include "core/schema/attr_value.h"

namespace graphdef::refactor {

// The fields of a TensorProto on one line. `value` is a scalar, a `[vector]`, or such fields, of
// which `dtype` may be left out. A scalar fills `shape` if all of that is known. Throws InputError.
std::string TensorFields(std::string_view value, DataType type, const Shape& shape);

// The fields of a TensorShapeProto on one line, each followed by a space.
std::string ShapeFields(const Shape& shape);

}  // namespace graphdef::refactor
