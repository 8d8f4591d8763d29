// The type of a field, as a .proto file declares it.
#pragma once

#include <string>

#include "core/syntax/message_info.h"

namespace graphdef {

// Returns text such as `repeated NodeDef`, `int64` or `map<string, AttrValue>`.
std::string FieldTypeName(const FieldInfo& field);

}  // namespace graphdef
