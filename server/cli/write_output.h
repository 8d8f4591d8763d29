// How a command writes a file: through server/io/write_file.h, with the warnings on stderr.
#pragma once

#include <string>

#include "server/cli/input.h"
#include "server/io/write_file.h"

namespace graphdef {

// Creates or replaces the file `path`; "-" is stdout. The caller must first rule out that `path` is
// its input, with WouldReplace or RefuseToReplaceInput.
void WriteOutput(const std::string& path, const FileContent& content);

// Replaces the file that `origin` names. Throws if it has changed since it was read.
void RewriteInput(const Origin& origin, const FileContent& content);

// Throws if writing to `path` would replace the input, another file of its model, or the config
// file, an op list or the weights that were read with it. A command calls this unless it edits its
// input in place.
void RefuseToReplaceInput(const std::string& path, const Origin& input);

}  // namespace graphdef
