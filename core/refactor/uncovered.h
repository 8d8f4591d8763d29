// Tells the errors that an edit uncovers from those that it adds.
#pragma once

#include <vector>

#include "core/graph/model.h"
#include "core/rules/finding.h"

namespace graphdef::refactor {

// The shapes after a node with an error are unknown, so the nodes there are not checked until that
// error is gone. This moves the shape errors of such nodes out of `fresh`, and returns them.
// `model` is the graph before the edit, and `gone` holds its errors that the edit removed.
std::vector<Finding> TakeUncovered(const Model& model, const std::vector<Finding>& gone,
                                   std::vector<Finding>& fresh);

}  // namespace graphdef::refactor
