// Turns a graph and its checkpoint into one GraphDef whose variables are constants.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef {

struct Checkpoint;

namespace refactor {

struct FreezeRequest {
  std::shared_ptr<const Checkpoint> checkpoint;  // It may be null if there are no variables.
  std::string signature;             // If it is empty, `serving_default` or the only one.
  std::vector<std::string> outputs;  // If there are any, no signature is used.
  std::vector<std::string> inputs;   // More tensors that become Placeholders.
  bool keep_initializers = false;    // Whether to keep lookup tables, with what fills them.
  bool drop_updates = false;  // Whether to leave out the updates of variables that no output reads.
};

// The result is a Refactoring::new_file, whose handles refer to the checkpoint's shards.
Refactoring Freeze(const Analysis& analysis, const Graph& graph, const FreezeRequest& request);

}  // namespace refactor
}  // namespace graphdef
