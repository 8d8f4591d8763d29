// Classifies the string fields of the schema by what their values mean.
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
  kAttrString,   // a string value of an attr; in the attr `_class` it is a colocation
  kPlaceholder,  // names an attr of the enclosing function
  kFunctionReference,
  kFunctionLabel,  // a function's name in a field that is valid even if it is undefined
  kSignatureName,  // the name of a function, or of an op in `stripped_op_list`
  kArgumentName,
  kReturnKey,
  kReturnValue,
  kControlReturnKey,
  kControlReturnValue,
  kEndpointTensor,  // a tensor's name in a meta graph, written `node:0`
  kEndpointNode,
};

// Returns kNone if `field` is null.
FieldRole RoleOf(const FieldInfo* field);

inline bool IsEndpoint(FieldRole role) {
  return role == FieldRole::kEndpointTensor || role == FieldRole::kEndpointNode;
}

// Returns the scope in which names written in `container` are looked up, or null if there is none.
// That is the enclosing function or graph. Elsewhere in a meta graph, it is the meta graph's graph.
const Scope* ScopeForNames(const Model& model, const Container& container);

}  // namespace graphdef
