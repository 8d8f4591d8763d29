// Rewrites the users of a variable so that they take its value instead of its handle or ref.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/graph_editor.h"

namespace graphdef::refactor {

// A tensor that was, or is about to be, changed from a variable to its value.
struct FrozenVariable {
  Output tensor;
  DataType dtype = DataType::kUnknown;
  Shape shape;  // It must stay valid during the call.
};

// A node that needs the variable itself, usually because it updates it.
struct VariableUse {
  const MutableNode* variable = nullptr;
  const MutableNode* user = nullptr;
};

// Follows each variable through Identity, Switch, Enter and the like, and into calls, branches and
// loops, whose functions get new argument types. ReadVariableOp is removed or becomes Identity,
// ResourceGather becomes GatherV2, and so on. Returns the uses that have no such form. It does not
// commit. Throws Refusal if a variable reaches a function that cannot be edited.
std::vector<VariableUse> ReplaceHandlesWithValues(GraphEditor& editor,
                                                  const std::vector<FrozenVariable>& variables);

}  // namespace graphdef::refactor
