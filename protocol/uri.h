// `file:` URIs. Decode one only to reach the disk: documents go by the client's own spelling.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Absent for any other scheme, such as `untitled:`, and for a file on another host.
std::optional<std::string> PathOfUri(std::string_view uri);

// Percent-encodes a path. A relative one gives a relative reference.
std::string UriOfPath(std::string_view path);

}  // namespace graphdef
