// What the string in a field stands for.
#pragma once

#include <cstdint>

#include "core/graph/model.h"
#include "core/syntax/message_info.h"

namespace graphdef {

enum class FieldRole : uint8_t {
  kNone,
  kNodeName,
  kOp,
  kInput,
  kDevice,
  kAttrKey,
  kAttrString,   // a colocation, if the attr is `_class`
  kPlaceholder,  // names an attr of the enclosing function
  kFunctionReference,
  kFunctionLabel,  // may name a function, but needs none to exist
  kSignatureName,  // of a function, or of an op in `stripped_op_list`
  kArgumentName,
  kReturnKey,
  kReturnValue,
  kControlReturnKey,
  kControlReturnValue,
  kEndpointTensor,  // a meta graph's `node:0`
  kEndpointNode,
};

FieldRole RoleOf(const FieldInfo* field);  // kNone for null

// The scope that names written in `container` refer to: the one around it, or in the rest of a
// meta graph, its graph. Null if there is none.
const Scope* ScopeForNames(const Model& model, const Container& container);

}  // namespace graphdef
