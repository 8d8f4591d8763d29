// Follows a change of input shapes through a graph and its calls. The shapes are inferred side by
// side for the old inputs and the new ones. If a new size is unknown, they are also inferred for
// two sample sizes, which shows what depends on that size, and which nodes would fail.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/refactor/resize/size_rules.h"
#include "core/refactor/scope_tensor.h"

namespace graphdef::refactor::resize {

// The shape of a tensor after the change. In a function, it covers all calls.
struct NewShape {
  Dims shape;
  Dims element;              // of a tensor list
  bool is_affected = false;  // False if the changed inputs cannot reach the tensor.
};

// An input of a node that holds sizes, or is a tensor filled with one value, and what it must be.
struct SizedOperand {
  struct Sample {
    std::vector<Dims> sources;  // the shapes of SizedOperand::sources
    Ints sizes;
  };

  const Reference* edge = nullptr;
  SizeInput rule;
  // The tensors from whose shapes the sizes might be computed: an input of the node, and then the
  // changed inputs of its scope.
  std::vector<ScopeTensor> sources;
  bool is_filled = false;  // If true, the sizes are the operand's shape and not its elements.
  bool is_stale = false;   // The operand as written does not fit some sample.
  Ints written;
  std::vector<Sample> old_samples;
  std::vector<Sample> samples;  // one for each call and sample size
};

struct Obstacle {
  const Node* node = nullptr;
  std::string reason;  // follows the node's name in a sentence
  bool fails = false;  // If false, the node runs, but may not do what is meant.
};

struct Trace {
  std::unordered_map<const Node*, std::vector<NewShape>> outputs;
  std::unordered_map<const Function*, std::vector<NewShape>> arguments;
  std::unordered_map<const Function*, std::vector<NewShape>> results;
  std::vector<SizedOperand> operands;
  std::vector<Obstacle> obstacles;
  // True if a loop of Switch and Merge nodes was met. Its shapes are those of the first iteration,
  // so a size that was declared unknown must stay so.
  bool has_dataflow_loop = false;
};

// `inputs` maps Placeholders of the graph's top level to their new shapes. Throws Refusal if the
// calls are too many or nest too deep to follow.
Trace TraceShapes(const Analysis& analysis, const Graph& graph,
                  const std::map<const Node*, Dims>& inputs);

}  // namespace graphdef::refactor::resize
