// Facts about the built-in ops that are not in their OpDefs. The script that exports the op list
// records them in a comment at the end of an op's line.
#pragma once

#include <string_view>

namespace graphdef {

bool IsInRawOps(std::string_view op);  // The op is in tf.raw_ops, so it has a documentation page.
bool IsTestOp(std::string_view op);    // The op exists only for TensorFlow's own tests.

}  // namespace graphdef
