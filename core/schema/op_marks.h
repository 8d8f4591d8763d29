// What the export script notes about the built-in ops, beside their signatures.
#pragma once

#include <string_view>

namespace graphdef {

bool IsInRawOps(std::string_view op);  // tf.raw_ops has it, and so a page about it
bool IsTestOp(std::string_view op);    // it is there for TensorFlow's own tests

}  // namespace graphdef
