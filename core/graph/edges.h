// Resolves an input to the tensors that it refers to, and finds the consumers of a node.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/instantiation.h"
#include "core/graph/name_syntax.h"
#include "core/graph/scope.h"

namespace graphdef {

// The tensors that an input refers to: consecutive outputs of one node, or consecutive arguments of
// a function. In a graph this is one tensor. In a function body, `n:out` and `x` may refer to a
// list of any length.
struct Source {
  enum Status : uint8_t {
    kFound,
    kUnknowable,  // The name is defined, but its outputs cannot be determined.
    kUnknownName,
    kMalformed,
    kUnknownOutput,
    kIndexOutOfRange,
  };

  Status status = kUnknownName;
  const Node* node = nullptr;    // Null if the input names a function argument.
  const Ports* ports = nullptr;  // The node's outputs or the function's arguments.
  int64_t first = 0;             // The index of the first tensor in `ports`, with lists flattened.
  int64_t count = 1;

  bool found() const { return status == kFound; }
  DataType TypeAt(int64_t index = 0) const {
    return found() ? ports->TypeAt(first + index) : DataType::kUnknown;
  }
};

// Finds the tensors that `input` refers to. It must be a data input, not a control input.
Source Resolve(const Reference& input, const Instantiation* instantiation = nullptr);
// Resolves a name that is not a node's input: a `ret` value, an endpoint or a command-line
// argument.
Source Resolve(const Scope& scope, const InputSpelling& input,
               const Instantiation* instantiation = nullptr);

// One input tensor of a node.
struct DataInput {
  const Reference* reference = nullptr;
  const Node* node = nullptr;  // The producer. Null for a function argument, or if `port` is -1.
  int64_t port = -1;  // The flattened output or argument index. -1 if the input is unresolved.
  DataType type = DataType::kUnknown;
};

// Replaces the contents of `inputs` with the node's input tensors, in order and with lists
// flattened. Returns false if their positions are uncertain, for example after a list input of
// unknown length in a function body.
bool ExpandDataInputs(const Node& node, std::vector<DataInput>& inputs,
                      const Instantiation* instantiation = nullptr);

// ExpandDataInputs gives up at a list that would make more inputs than this. A small file can
// declare a huge list, and every consumer would expand it.
inline constexpr int64_t kMaxExpandedInputs = 1024;

// Returns the first input in `scope` at which ExpandDataInputs reaches that limit, or null.
const Reference* FirstUnexpandedList(const Scope& scope,
                                     const Instantiation* instantiation = nullptr);

// Returns every input and `_class` entry that refers to `symbol`, in file order.
std::vector<const Reference*> UsesOf(const Symbol& symbol);

// Returns whether `input` is a data edge from a NextIteration to a Merge, which is the only kind of
// edge that may close a cycle.
inline bool IsBackEdge(const Reference& input) {
  const Node* source = input.target();
  return input.user->type->flow == FlowRole::kMerge && input.is_data() && source != nullptr &&
         source->type->flow == FlowRole::kNextIteration;
}

}  // namespace graphdef
