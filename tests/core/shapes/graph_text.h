// Short ways to write the graphs that the shape tests need.
#pragma once

#include <string>
#include <string_view>

#include "core/analysis/analysis.h"

namespace graphdef::testing {

// `shape { ... }` from `[2,?]` or `<unknown>`.
std::string ShapeText(std::string_view shape);

// `inputs` are separated by spaces, and `attrs` use the shorthand of Expand.
std::string NodeText(std::string_view name, std::string_view op, std::string_view inputs,
                     std::string_view attrs = "@T=DT_FLOAT");

// A node without inputs: `[2,?]` is a float placeholder, `i[2]` an int32 one, `l[2]` an int64 one,
// `v[2]` a float variable's handle, `7` an int32 scalar, `1,2,` a vector and `1,2,3,4/2` a matrix
// with two rows.
std::string SourceText(std::string_view name, std::string_view spec);

// A function from the floats `arguments` to the one float `result`, made of NodeText's nodes.
std::string FunctionText(std::string_view name, std::string_view arguments, std::string nodes,
                         std::string_view result, std::string_view fields = "");

// Expands the nodes and marks them as written by a recent TensorFlow.
std::string GraphText(std::string_view nodes);

// The shapes of the node's outputs, separated by spaces.
std::string ShapesOf(const Analysis& analysis, std::string_view node,
                     std::string_view function = "");

// The shape-mismatch findings, one a line, as `severity node: message`.
std::string Mismatches(Analysis& analysis);

}  // namespace graphdef::testing
