// The stack traces of a GraphDebugInfo, reduced to the line of the user's program in each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace graphdef {

struct StackFrame {
  std::string file;  // as it was on the machine that exported the model
  int32_t line = 0;  // from 1
  std::string function;
};

class StackTraces {
 public:
  // Reads a binary GraphDebugInfo. Throws InputError if it is malformed.
  explicit StackTraces(std::string_view bytes);

  // Returns the innermost frame outside TensorFlow, Keras and Python's own library, or null. A file
  // that is not in an installed package is preferred. `function` is empty for the top-level graph.
  const StackFrame* UserFrame(std::string_view node, std::string_view function) const;

 private:
  std::vector<StackFrame> frames_;
  std::unordered_map<std::string, size_t> by_name_;  // the keys are `node@function`
};

}  // namespace graphdef
