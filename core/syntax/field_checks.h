// Checks a parsed field against the schema. The spans of the returned problems are relative to the
// start of Tree::text.
#pragma once

#include <cstdint>
#include <optional>

#include "core/syntax/tree.h"

namespace graphdef {

Problem UnknownField(const MessageInfo& message, std::string_view name, Span span);

// Checks the value against the field's type. `field` must be a string or scalar field that the
// schema knows.
std::optional<Problem> CheckValue(Field field);

// Returns whether protobuf considers this singular field set, so that a second value is an error. A
// scalar outside a oneof does not count as set while it has its default value.
bool CountsAsSet(Field field);

// Returns the error for a `field` that repeats `earlier` or is in the same oneof as `earlier`.
Problem DuplicateField(Field earlier, Field field);

}  // namespace graphdef
