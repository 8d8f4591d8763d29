// Finds the nodes that run when a model is loaded and asked for its outputs, through all calls.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/fetches.h"
#include "core/graph/instantiation.h"

namespace graphdef {

struct ExecutedScope {
  const Scope* scope = nullptr;
  const Instantiation* instantiation = nullptr;  // Null unless the scope is a generic function.
  NodeSet nodes;
  // True if the scope is reached only through a branch that TensorFlow leaves alone until it is
  // taken, or through a saved function that the program may never call.
  bool is_conditional = false;
};

// It refers to the model, so it is valid until the next edit.
struct Execution {
  // The graph comes first. A generic function appears once for each set of dtypes that it is given.
  // Functions that XLA compiles or that another machine runs are omitted.
  std::vector<ExecutedScope> scopes;
  // False if neither a signature nor a fetch says what is wanted. All of the graph's nodes then
  // count as run, and so do a SavedModel's saved functions and those of a bare library.
  bool has_fetches = false;
  std::deque<Instantiation> instantiations;
};

// Follows `signature`, or every signature if that is empty, together with `fetches` and the ops
// that a loader runs to restore and initialise the model.
Execution ExecutionOf(const Graph& graph, std::string_view signature,
                      std::span<const std::string> fetches, const Interrupt& interrupt = {});

// Returns whether a pass moves the node into an XLA computation before the placer sees it.
bool IsCompiledByXla(const NodeType& type);

}  // namespace graphdef
