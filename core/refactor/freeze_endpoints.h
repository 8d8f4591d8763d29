// Decides which tensors a frozen graph is fed and asked for, and gives them their names.
#pragma once

#include <string>
#include <vector>

#include "core/refactor/freeze.h"
#include "core/refactor/graph_editor.h"

namespace graphdef::refactor {

struct FrozenEndpoint {
  std::string tensor;  // In the original graph. An output may also be a node without outputs.
  std::string key;     // The signature's key. If it is empty, the node keeps its name.
  DataType dtype = DataType::kUnknown;  // These two are set only for an input.
  std::string shape_fields;
};

struct FrozenEndpoints {
  std::string signature;  // Empty if the request named the outputs.
  std::vector<FrozenEndpoint> inputs;
  std::vector<FrozenEndpoint> outputs;
};

// Throws InputError if the request names no outputs and no signature can be chosen.
FrozenEndpoints ChooseEndpoints(const Analysis& analysis, const Graph& graph,
                                const FreezeRequest& request);

// Makes each input a Placeholder, gives each key a node of its name, and pins these nodes. Adds a
// note for each key that cannot be a node's name.
void PinEndpoints(const FrozenEndpoints& endpoints, MutableScope& top,
                  std::vector<std::string>& input_names, std::vector<std::string>& output_names,
                  std::vector<std::string>& notes);

}  // namespace graphdef::refactor
