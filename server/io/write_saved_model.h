// Writes a SavedModel's folder in one step, as write_file.h does a file.
#pragma once

#include <string>
#include <string_view>

#include "server/io/model_folder.h"
#include "server/io/write_file.h"

namespace graphdef {

// Creates `folder`, which must be absent or empty, with `graph` as its file `graph_name`. If
// `input` is the graph file of a SavedModel, its variables and assets are copied too. Throws
// InputError, with the path in the message, and then leaves nothing behind.
void WriteSavedModel(const std::string& folder, const FileContent& graph, const std::string& input,
                     std::string_view graph_name = kBinaryGraphName);

// Returns whether `path` is a folder, or ends in a slash.
bool NamesFolder(const std::string& path);

// Returns a note if the graph file `input` has variables or assets, and `output` is elsewhere. Else
// "".
std::string NoteOnFilesLeftBehind(const std::string& input, const std::string& output);

// Returns a warning if the graph file `edited` has a `fingerprint.pb` beside it. Else "".
std::string WarningOnFingerprint(const std::string& edited);

// Throws InputError if writing `output` would replace a file that is loaded with the graph file
// `input`, such as its checkpoint or an asset.
void RefuseToReplaceModelFile(const std::string& input, const std::string& output);

}  // namespace graphdef
