// Support for documents that show a binary graph file as text, with handles for its large tensors.
//
// A handle names bytes of one version of one file. A save replaces the file, but leaves the
// editor's text and its undo history alone. So a document keeps the version that its handles name
// open, and changes to another version when the editor loads a text whose handles name that one.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/support/byte_source.h"
#include "server/lsp/feature.h"

namespace graphdef {

// Converts `graphdef:/a/b.pb`, under which VS Code opens the text of a binary file, to
// `file:/a/b.pb`. Returns any other URI unchanged.
std::string FileUriOf(std::string_view uri);

// Returns whether a document with this URI may be the text of a binary file.
bool MayShowBinaryFile(std::string_view uri);

// Returns the version of a binary file that the handles in `text` name. The candidates are those
// of the open documents, and the file at `uri` as it is now. If no handle is valid, the document at
// `uri` keeps its version. The result may be null.
std::shared_ptr<const ByteSource> SourceOfHandles(std::string_view text, std::string_view uri,
                                                  Session& session);

}  // namespace graphdef
