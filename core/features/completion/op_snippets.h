// Snippets for an op's inputs and attrs, with a likely value in each stop.
#pragma once

#include <string_view>

#include "core/features/completion/snippet.h"
#include "core/schema/op_def.h"

namespace graphdef::completion {

// The inputs and required attrs of a new node, to follow its op.
Snippet NodeBody(const OpDef& op, std::string_view separator);

// `attr { ... }`, or just its `value { ... }`. `fed` is the dtype that the node's inputs imply.
Snippet AttrEntry(const OpDef& op, const AttrDef& attr, DataType fed);
void AppendAttrValue(const OpDef& op, const AttrDef& attr, DataType fed, Snippet& snippet);

}  // namespace graphdef::completion
