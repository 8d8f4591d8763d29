// Whether a value of the right kind is one that an attr may take.
#pragma once

#include <cstddef>
#include <optional>

#include "core/schema/op_def.h"

namespace graphdef {

// The first type or string that is undefined, a ref type, or not among the allowed ones.
std::optional<size_t> FirstForbiddenItem(const AttrDef& attr, const AttrValue& value);

// An int below the minimum, or a list shorter than it.
bool IsBelowMinimum(const AttrDef& attr, const AttrValue& value);

}  // namespace graphdef
