// Recognizes files that are often given in place of a graph but cannot be read as one.
#pragma once

#include <cstddef>
#include <string_view>

namespace graphdef {

// The number of bytes at the start of a file that WhyUnreadable needs.
inline constexpr size_t kSignatureSize = 32;

// Returns an error message if `start` begins a UTF-16 file, a Git LFS pointer or a compressed file.
// Otherwise returns "".
std::string_view WhyUnreadable(std::string_view start);

// Like WhyUnreadable, but only for the pointers of Git LFS and git-annex. Raw weights may start
// with any of the other signatures by chance.
std::string_view WhyPointer(std::string_view start);

// Throws InputError with the message of WhyUnreadable, if there is one.
void RefuseUnreadable(std::string_view bytes);

}  // namespace graphdef
