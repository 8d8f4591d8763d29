// Gives a new file the owner, permissions and extended attributes of the file that it replaces.
#pragma once

#include <sys/stat.h>

#include <string>
#include <vector>

namespace graphdef {

// Copies the metadata of the file at `old_path`, whose status is `old`, to the open file `file`.
// Returns a sentence for each thing that the new file does not keep. Call it after the last write,
// because a write clears the set-user-ID bit.
std::vector<std::string> CopyMetadata(const std::string& old_path, const struct stat& old,
                                      int file);

}  // namespace graphdef
