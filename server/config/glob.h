// Path patterns as .gitignore has them.
#pragma once

#include <string_view>

namespace graphdef {

// Whether `pattern` matches the relative `path` or a folder above it. A pattern with no `/` before
// its end matches at any depth, and `**` stands for any number of folders.
bool GlobMatches(std::string_view pattern, std::string_view path);

}  // namespace graphdef
