// Which tensors an input stands for, and who consumes a node.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/instantiation.h"
#include "core/graph/name_syntax.h"
#include "core/graph/scope.h"

namespace graphdef {

// A run of outputs of one node, or of a function's flat arguments. In a graph it has one tensor;
// in a function body `n:out` and `x` may stand for any number.
struct Source {
  enum Status : uint8_t {
    kFound,
    kUnknowable,  // the name exists, but its outputs are not known
    kUnknownName,
    kMalformed,
    kUnknownOutput,
    kIndexOutOfRange,
  };

  Status status = kUnknownName;
  const Node* node = nullptr;    // null for an argument
  const Ports* ports = nullptr;  // the node's outputs or the function's arguments
  int64_t first = 0;             // the flat position in `ports`
  int64_t count = 1;

  bool found() const { return status == kFound; }
  DataType TypeAt(int64_t index = 0) const {
    return found() ? ports->TypeAt(first + index) : DataType::kUnknown;
  }
};

// `input` must be a data input.
Source Resolve(const Reference& input, const Instantiation* instantiation = nullptr);
// For `ret` values, endpoints and names from the command line.
Source Resolve(const Scope& scope, const InputSpelling& input,
               const Instantiation* instantiation = nullptr);

// One tensor that flows into a node.
struct DataInput {
  const Reference* reference = nullptr;
  const Node* node = nullptr;  // null for an argument, and if `port` is -1
  int64_t port = -1;           // the flat output or argument position; -1 if it does not resolve
  DataType type = DataType::kUnknown;
};

// Replaces `inputs` with the node's data inputs, the i-th feeding flat position i. Returns false
// if the positions are not certain, as after an input of unknown length in a function body.
bool ExpandDataInputs(const Node& node, std::vector<DataInput>& inputs,
                      const Instantiation* instantiation = nullptr);

// Every input and colocation that mentions `symbol`, in file order.
std::vector<const Reference*> UsesOf(const Symbol& symbol);

// A data edge straight from a NextIteration to a Merge: the one legal way to close a cycle.
inline bool IsBackEdge(const Reference& input) {
  const Node* source = input.target();
  return input.user->type->flow == FlowRole::kMerge && input.is_data() && source != nullptr &&
         source->type->flow == FlowRole::kNextIteration;
}

}  // namespace graphdef
