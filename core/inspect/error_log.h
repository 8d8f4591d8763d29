// Extracts the names of nodes, functions, tensors and the like from the error messages of
// TensorFlow and TensorFlow Serving.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

struct LogMention {
  enum Kind : uint8_t {
    kNode,
    kFunction,
    kOp,      // `[Op:NAME]`, which is a function's name when a tf.function failed
    kTensor,  // a tensor or a node that the program asked for by name
    kOpType,
    kVariable,
    kCheckpointKey,
    kSignature,
    kSignatureInput,
    kSignatureOutput,
  };

  Kind kind = kNode;
  std::string_view name;  // points into the text of the log
};

// Undoes what terminals, web pages, chat programs and JSON do to a log: colours, Unicode spaces and
// quotes, escapes, and wrapped lines. Every run of white space becomes one space.
std::string PlainLog(std::string_view log);

// Returns the names in the order in which they appear in `log`, including duplicates.
std::vector<LogMention> MentionsIn(std::string_view log);

}  // namespace graphdef
