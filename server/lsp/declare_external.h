// The command that marks an open graph as a fragment, by writing the `external` setting for it.
#pragma once

#include "server/lsp/feature.h"

namespace graphdef {

// Appends an `[[override]]` that lists the graph's undefined inputs to the graph's config file. If
// there is no such file, it is created beside the graph.
Json DeclareExternal(Session& session, const Json& params);

}  // namespace graphdef
