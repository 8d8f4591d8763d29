// Makes a SavedModel that a server can call: from a frozen graph, or by adding a signature to one.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

struct PackageRequest {
  // Each is `TENSOR` or `KEY=TENSOR`. Without outputs, the graph's likely outputs are taken, and
  // without inputs, the Placeholders that the outputs need.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string function;  // a saved `tf.function` to call, in place of inputs and outputs
  std::string signature;
};

// Throws UnsafeEdit if the model has a signature of that name, with a result that replaces it.
Refactoring Package(const Analysis& analysis, const Graph& graph, const PackageRequest& request);

}  // namespace graphdef::refactor
