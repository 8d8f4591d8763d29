// Files that stand where a graph should, and hold none.
#pragma once

#include <string_view>

namespace graphdef {

// Throws InputError, naming the cause, for UTF-16, a Git LFS pointer or a compressed file.
void RefuseUnreadable(std::string_view bytes);

}  // namespace graphdef
