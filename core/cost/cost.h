// What one run of a model costs: its parameters, its multiply-adds and its largest tensors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/scope.h"
#include "core/shapes/dims.h"
#include "core/support/interrupt.h"

namespace graphdef::cost {

// The counts saturate at INT64_MAX. One that is flagged as partial is a lower bound.
struct Amount {
  int64_t parameters = 0;
  int64_t bytes = 0;  // of the parameters
  int64_t multiply_adds = 0;
  int64_t largest_activation = 0;  // in bytes
  bool partial_parameters = false;
  bool partial_bytes = false;
  bool partial_multiply_adds = false;
  bool partial_activations = false;

  Amount& operator+=(const Amount& other);
  // Whether there are parameters or multiply-adds, or may be.
  bool has_share() const {
    return parameters > 0 || multiply_adds > 0 || partial_parameters || partial_multiply_adds;
  }
};

struct InputShape {
  std::string name;  // a key of the signature, or a tensor of the graph
  shapes::Dims shape;
};
// Parses `NAME=1,224,224,3`, in which `?` and -1 are unknown sizes. Throws InputError.
InputShape ParseInputShape(std::string_view text);

struct Request {
  std::string signature;  // if empty, `serving_default` or else the first
  bool all_signatures = false;
  std::vector<std::string> fetches;  // if one names a node, they replace the signature's outputs
  std::vector<InputShape> shapes;
  // Calls and loops are no longer followed once this many nodes have been visited in them.
  int64_t max_steps = 2'000'000;
};

// A place from which a function is run. The top-level graph is call 0.
struct CallSite {
  const Node* caller = nullptr;
  uint32_t parent = 0;
};

// A weight is charged to the first node that computes with it.
struct NodeCost {
  const Node* node = nullptr;
  uint32_t call = 0;  // an index into Cost::calls
  Amount amount;      // without the functions that the node calls
};

struct Weight {
  const Node* node = nullptr;  // a variable or a Const
  DataType dtype = DataType::kUnknown;
  shapes::Dims shape;
};

struct Activation {
  const Node* node = nullptr;
  uint32_t call = 0;
  int64_t port = 0;
  DataType dtype = DataType::kUnknown;
  shapes::Dims shape;
  int64_t bytes = 0;
};

// One reason for which something was not counted.
struct Unknown {
  const Node* cause = nullptr;
  std::string message;
  int64_t nodes = 0;     // how many nodes were not counted
  std::string shape_of;  // the input or tensor whose shape would help, if there is one
};

// It refers to the model, so it is valid until the next edit.
struct Cost {
  std::string signature;  // empty if the outputs are fetches or likely outputs
  std::vector<InputShape> inputs;
  std::vector<const Node*> outputs;  // if there are none, nothing was counted

  Amount total;
  // The total includes branches of which only some run.
  bool is_upper_bound = false;
  bool reached_limit = false;  // see Request::max_steps
  int64_t constant_bytes = 0;  // of the constants that are read and are not parameters
  std::vector<Weight> weights;
  std::vector<Activation> activations;  // the largest few, the largest first
  std::vector<Unknown> unknowns;

  std::vector<CallSite> calls;
  std::vector<NodeCost> nodes;
  // Each node that has a share, summed over all calls of its function, and including the functions
  // that it calls. The shares of one scope's nodes may be added up.
  std::unordered_map<const Node*, Amount> shares;

  Amount ShareOf(const Node& node) const;
};

// Throws InputError if the signature does not exist, or if a shape names no tensor or contradicts
// the model.
Cost CostOf(const Graph& graph, const Request& request, const Interrupt& interrupt = {});

}  // namespace graphdef::cost
