// Formats a node on one line, as TensorFlow's SummarizeNodeDef does in error messages.
#pragma once

#include <string>

#include "core/graph/node.h"

namespace graphdef {

// Returns text such as `{{node c}} = Add[T=DT_FLOAT, _device="/cpu:0"](a, b)`. Unprintable
// characters are escaped, and a long summary is truncated.
std::string SummarizeNode(const Node& node);

}  // namespace graphdef
