// The inputs and outputs of a new signature.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

struct SignatureTensor {
  std::string name;  // `node:0`
  DataType dtype = DataType::kUnknown;
  Shape shape;
};

struct NewSignature {
  std::map<std::string, SignatureTensor> inputs;  // by key
  std::map<std::string, SignatureTensor> outputs;
};

// A TensorFlow 2 model keeps its computation in functions, and its graph calls only those that have
// a signature. This adds Placeholders and a call that passes the function its variables. `name` is
// the function's attribute, such as `__call__` or `model.predict`, or its name in the library. If
// it is empty, the model must have one function. The shapes of the result point into `arena`.
NewSignature CallSavedFunction(const Analysis& analysis, const Graph& graph, std::string_view name,
                               std::string_view signature, Arena& arena, EditSet& edits);

}  // namespace graphdef::refactor
