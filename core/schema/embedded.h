// The files in core/schema/data, which the build embeds in the executable.
#pragma once

#include <string_view>

namespace graphdef {

std::string_view EmbeddedSchema();    // A binary FileDescriptorSet.
std::string_view EmbeddedOps();       // An OpList in text format, one op per line, sorted by name.
std::string_view EmbeddedReleases();  // The ops and kernels of each built-in release, as ranges.

}  // namespace graphdef
