// Path patterns in the syntax of .gitignore.
#pragma once

#include <string_view>

namespace graphdef {

// Returns whether `pattern` matches the relative `path` or one of its parent folders. A pattern
// with no `/`, or only a trailing one, matches at any depth. `**` matches any number of folders. A
// pattern that ends in `/` matches only folders; a `path` that ends in `/` is a folder.
bool GlobMatches(std::string_view pattern, std::string_view path);

}  // namespace graphdef
