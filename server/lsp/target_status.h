// Tells a client which targets a document is checked for, so that it can show them.
#pragma once

#include "server/lsp/feature.h"

namespace graphdef {

// Sends `graphdef/targets`, if the client has the capability `experimental.graphdefTargets`.
void NotifyOfTargets(Session& session, const OpenDocument& document);

}  // namespace graphdef
