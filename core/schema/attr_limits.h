// Checks an attr value of the right kind against the allowed values and minimum of its AttrDef.
#pragma once

#include <cstddef>
#include <optional>

#include "core/schema/op_def.h"

namespace graphdef {

// Returns the index of the first item of `value` that `attr` forbids: an undefined type, a ref
// type, or a type or string that is not among the allowed values.
std::optional<size_t> FirstForbiddenItem(const AttrDef& attr, const AttrValue& value);

// Returns whether `value` is an int below the attr's minimum, or a list shorter than the minimum.
bool IsBelowMinimum(const AttrDef& attr, const AttrValue& value);

}  // namespace graphdef
