// Writes a SavedModel's folder in one step, as write_file.h does a file.
#pragma once

#include <string>

#include "server/io/write_file.h"

namespace graphdef {

// Creates `folder`, which must be absent or empty, with `graph` as its saved_model.pb. If `input`
// is the graph file of a SavedModel, its variables and assets are copied too. Throws InputError,
// with the path in the message, and then leaves nothing behind.
void WriteSavedModel(const std::string& folder, const FileContent& graph, const std::string& input);

}  // namespace graphdef
