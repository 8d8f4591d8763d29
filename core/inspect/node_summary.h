// A node on one line, as TensorFlow's SummarizeNodeDef writes it in error messages.
#pragma once

#include <string>

#include "core/graph/node.h"

namespace graphdef {

// `{{node c}} = Add[T=DT_FLOAT, _device="/cpu:0"](a, b)`. Printable, and bounded in length.
std::string SummarizeNode(const Node& node);

}  // namespace graphdef
