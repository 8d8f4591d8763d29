// What a meta graph offers to its callers: its signatures, or else its saved functions.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/diff/dataflow.h"
#include "core/diff/weights.h"
#include "core/text/span.h"

namespace graphdef::diff {

struct TensorType {
  DataType dtype = DataType::kUnknown;
  bool unknown_rank = true;
  std::vector<int64_t> dims;
  std::string encoding;  // Empty for a dense tensor.

  bool operator==(const TensorType&) const = default;
  // Returns whether every tensor of the type `other` is also one of this type.
  bool Includes(const TensorType& other) const;
};
TensorType TensorTypeOf(DataType dtype, const Shape& shape);
std::string ToString(const TensorType& type);  // Returns, for example, `float[?,4]`.

// One input or output of a signature.
struct Argument {
  TensorType type;
  std::vector<std::string> tensors;  // A sparse or ragged argument has several.
  uint64_t default_hash = 0;         // 0 if there is no default.
  Span span;
  std::vector<size_t> roots;  // Of an output, the index of each tensor's Root.
};

struct Signature {
  std::string method;
  std::map<std::string, Argument> inputs;
  std::map<std::string, Argument> outputs;
  Span span;
};

// Returns the signatures by key, without those that only a loader uses.
std::map<std::string, Signature> SignaturesOf(const Graph& graph);

// A concrete function that Python's loader offers under a name such as `root.serve`.
struct SavedFunction {
  std::string name;
  const Function* function = nullptr;
  std::vector<const Node*> captures;  // See Root::captures.
};
std::vector<SavedFunction> SavedFunctionsOf(const Graph& graph, const ModelWeights& weights);

}  // namespace graphdef::diff
