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

// Returns nullopt if `name` is neither an attr of `op` nor a known runtime attr such as `_class`.
// `op` may be null.
std::optional<Card> DescribeAttr(const OpDef* op, std::string_view name);

Card DescribeField(const MessageInfo& message, const FieldInfo& field);

}  // namespace graphdef
