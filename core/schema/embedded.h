// The contents of core/schema/data, which the build compiles in.
#pragma once

#include <string_view>

namespace graphdef {

std::string_view EmbeddedSchema();  // a binary FileDescriptorSet
std::string_view EmbeddedOps();     // a text OpList: one op a line, sorted by name

}  // namespace graphdef
