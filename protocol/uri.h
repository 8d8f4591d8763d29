// Conversions between `file:` URIs and paths.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace graphdef {

// Returns the local path of a `file:` URI. Returns nullopt for any other scheme, such as
// `untitled:`, and for a file on another host.
std::optional<std::string> PathOfUri(std::string_view uri);

// Returns a string that is the same for all spellings of one URI. They may differ in what is
// percent-encoded, in the case of the scheme, host and drive letter, and in a file's `.` and `..`
// segments. The result serves only for comparison: send the client its own spelling.
std::string UriKey(std::string_view uri);

// Returns the percent-encoded URI of `path`. A relative path gives a relative URI reference.
std::string UriOfPath(std::string_view path);

}  // namespace graphdef
