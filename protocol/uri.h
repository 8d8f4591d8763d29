// Conversions between `file:` URIs and paths. Decode a URI only to access the disk: open documents
// are identified by the URI exactly as the client sent it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Returns the local path of a `file:` URI. Returns nullopt for any other scheme, such as
// `untitled:`, and for a file on another host.
std::optional<std::string> PathOfUri(std::string_view uri);

// Returns the percent-encoded URI of `path`. A relative path gives a relative URI reference.
std::string UriOfPath(std::string_view path);

}  // namespace graphdef
