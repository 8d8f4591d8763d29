// Snippets for an op's inputs and attrs, with a likely value at each tab stop.
#pragma once

#include <string_view>

#include "core/features/completion/snippet.h"
#include "core/schema/op_def.h"

namespace graphdef::completion {

// Returns the inputs and required attrs of a new node, to be inserted after its `op` field.
Snippet NodeBody(const OpDef& op, std::string_view separator);

// AttrEntry writes a whole `attr { ... }`, and AppendAttrValue only its `value { ... }`. `fed` is
// the dtype that the node's inputs imply.
Snippet AttrEntry(const OpDef& op, const AttrDef& attr, DataType fed);
void AppendAttrValue(const OpDef& op, const AttrDef& attr, DataType fed, Snippet& snippet);

}  // namespace graphdef::completion
