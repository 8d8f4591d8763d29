// Hovers on what TensorFlow defines: ops, their attrs, and the fields of its messages.
#pragma once

#include <optional>
#include <string_view>

#include "core/features/support/card.h"
#include "core/graph/node_type.h"
#include "core/syntax/message_info.h"

namespace graphdef {

// `type.op` must not be null.
Card DescribeOp(const NodeType& type);

// Absent for an attr that neither `op`, which may be null, nor the runtime is known to read.
std::optional<Card> DescribeAttr(const OpDef* op, std::string_view name);

Card DescribeField(const MessageInfo& message, const FieldInfo& field);

}  // namespace graphdef
