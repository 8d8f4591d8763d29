// Maps a large text file, which saves copying it and lets the parts that are done leave memory.
#pragma once

#include <memory>
#include <string>

#include "core/support/source_text.h"

namespace graphdef {

// Returns null if the file is small, or cannot be mapped. If the file is cut short while it is
// mapped, the process ends with a message and status 2, so use this only in a command that writes
// nothing.
std::shared_ptr<const SourceText> MapText(const std::string& path);

}  // namespace graphdef
