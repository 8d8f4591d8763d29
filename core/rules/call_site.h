// Finds the place in the text where a function call is written.
#pragma once

#include "core/graph/calls.h"
#include "core/rules/context.h"

namespace graphdef::rules {

// Returns the string field that names the called function. The field is null if the name is missing
// or comes from an attr placeholder.
inline Field CalleeName(const NodeSyntax& syntax, const Call& call) {
  return call.by_op_name() ? syntax.op() : syntax.Func(call.attr, call.index).Child("name");
}

inline Span CallSpan(RuleContext& context, const Call& call) {
  const NodeSyntax& syntax = context.Syntax(*call.node);
  const Field name = CalleeName(syntax, call);
  return name ? name.value_span() : syntax.AttrValueSpan(call.attr);
}

}  // namespace graphdef::rules
