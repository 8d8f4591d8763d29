// What the schema asks of a field, once its syntax is known. Spans count from the tree's text.
#pragma once

#include <cstdint>
#include <optional>

#include "core/syntax/tree.h"

namespace graphdef {

Problem UnknownField(const MessageInfo& message, std::string_view name, Span span);

// For a string or scalar of a known field.
std::optional<Problem> CheckValue(Field field);

// Whether a later value of this singular field is an error. A plain scalar at its default is not.
bool CountsAsSet(Field field);

// `field` repeats `earlier`, or shares a oneof with it.
Problem DuplicateField(Field earlier, Field field);

}  // namespace graphdef
