// The value of a Const, as a user types it.
#pragma once

#include <string>
#include <string_view>

#include "core/schema/data_type.h"

namespace graphdef::refactor {

// The fields of a TensorProto on one line. `value` is a scalar, a `[vector]`, or such fields, of
// which `dtype` may be left out. Throws InputError.
std::string TensorFields(std::string_view value, DataType type);

}  // namespace graphdef::refactor
