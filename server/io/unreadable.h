// Files that stand where a graph should, and hold none.
#pragma once

#include <cstddef>
#include <string_view>

namespace graphdef {

// How much of a file's start tells.
inline constexpr size_t kSignatureSize = 32;

// Names the cause for UTF-16, a Git LFS pointer or a compressed file, and is otherwise empty.
std::string_view WhyUnreadable(std::string_view start);

// Throws that cause as an InputError.
void RefuseUnreadable(std::string_view bytes);

}  // namespace graphdef
