// Where a call is written.
#pragma once

#include "core/graph/calls.h"
#include "core/rules/context.h"

namespace graphdef::rules {

// The string that names the callee; null if that comes from a placeholder or is absent.
inline Field CalleeName(const NodeSyntax& syntax, const Call& call) {
  return call.by_op_name() ? syntax.op() : syntax.Func(call.attr, call.index).Child("name");
}

inline Span CallSpan(RuleContext& context, const Call& call) {
  const NodeSyntax& syntax = context.Syntax(*call.node);
  const Field name = CalleeName(syntax, call);
  return name ? name.value_span() : syntax.AttrValueSpan(call.attr);
}

}  // namespace graphdef::rules
