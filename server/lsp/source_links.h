// Shows the line of Python that made a node, as a link if its file is in the workspace.
#pragma once

#include "core/features/support/card.h"
#include "protocol/capabilities.h"
#include "server/io/source_lines.h"
#include "server/lsp/open_document.h"

namespace graphdef {

SourceLines SourceLinesOf(const OpenDocument& document);

// Returns {file, line, function, location}. The location is null outside the workspace.
Json SourceJson(const SourceLine& source);

void AddSourceRow(const OpenDocument& document, Card& card);
void AddSourceNote(const SourceLine& source, const ClientCapabilities& client, Json& diagnostic);

}  // namespace graphdef
