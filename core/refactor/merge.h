// Joins two graphs, such as a model's preprocessing and the model.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

struct MergeRequest {
  std::string text;                          // The second graph, which must be a GraphDef.
  std::shared_ptr<const ByteSource> binary;  // What its handles refer to, or null.
  // Each is `OUT=IN`: the tensor OUT of the first graph takes the place of IN of the second.
  std::vector<std::string> connections;
  std::string prefix;  // The name scope for the nodes of the second graph. It may be empty.
};

// Adds the nodes and the functions of the second graph to `graph`.
Refactoring Merge(const Analysis& analysis, const Graph& graph, MergeRequest request);

}  // namespace graphdef::refactor
