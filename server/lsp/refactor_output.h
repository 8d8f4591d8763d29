// Where the result of a refactor goes: into the editor's text, or to the file or folder that the
// command's `output` names.
#pragma once

#include "core/refactor/declaration.h"
#include "server/lsp/feature.h"

namespace graphdef {

// Returns whether `params` has an `output`. Throws RpcError if it lacks one that the refactor
// needs.
bool HasOutput(const refactor::Declaration& declaration, const Json& params);

// Reads the checkpoint for a command that has an `output`. `named` is a path from the document's
// folder, or empty for the checkpoint beside the document.
std::shared_ptr<const Checkpoint> CheckpointOfDocument(const OpenDocument& document,
                                                       const std::string& named,
                                                       const Json& params);

// Writes the result to `output`, leaves the document alone, and returns the command's answer.
Json WriteRefactoring(const refactor::Declaration& declaration, Session& session,
                      const OpenDocument& document, const Json& params,
                      refactor::Refactoring result);

// Replaces the handles that the document could not resolve with their values. Throws InputError if
// these are too large for an editor, or if the result is a new file.
void UnfoldForEditor(const OpenDocument& document, refactor::Refactoring& result);

}  // namespace graphdef
