// The nodes and functions that TensorFlow's error messages name.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace graphdef {

struct LogMention {
  enum Kind : uint8_t {
    kNode,
    kFunction,
    kOp,  // `[Op:NAME]`, which is a function's name when a tf.function failed
  };

  Kind kind = kNode;
  std::string_view name;  // views the log
};

// In the order of the log, with repeats.
std::vector<LogMention> MentionsIn(std::string_view log);

}  // namespace graphdef
