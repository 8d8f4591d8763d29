// How to compute the results of an op with the ops of an older TensorFlow.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/node.h"

namespace graphdef {

class Model;
class Release;
class ShapeInference;

// What a rewrite needs to know beyond the node itself.
struct GraphFacts {
  GraphFacts(const Model& model, const ShapeInference& inferred);

  const ShapeInference& shapes;
  bool has_loops;  // Whether any node is an Enter.
};

// The changes that give a node an older op. The node keeps its name, and its outputs keep their
// names and positions, but the older op may lack the last ones.
struct OlderForm {
  struct NewNode {
    std::string_view op;
    std::string fields;  // The whole node, written on one line.
  };

  std::string_view op;
  std::vector<std::string> inputs;                    // The new data inputs.
  std::map<std::string_view, std::string> set_attrs;  // Each text goes inside `value { ... }`.
  std::vector<std::string_view> removed_attrs;
  std::vector<NewNode> new_nodes;  // Nodes that compute the new inputs, producers first.
  std::string obstacle;            // If this is set, it says why the form does not fit the node.
};

// A rule appends this to the message of a finding that the refactor may resolve.
inline constexpr std::string_view kRetargetAdvice = "; `edit retarget` may rewrite it";

// This attr asks the loader to expand a control flow op into Switch and Merge nodes.
inline constexpr std::string_view kLoweringAttr = "_lower_using_switch_merge";

// Returns whether a session of the release fails if kLoweringAttr is true for the op.
bool FailsToLower(const Release& release, std::string_view op);

// Returns whether the release's `tf.saved_model.load` fails on a `captured_tensor` object.
bool RefusesCapturedTensors(const Release& release);

bool HasOlderForm(std::string_view op);

// Returns whether the attr only names a node, guides an optimiser or adds a check.
bool IsHintAttr(std::string_view op, std::string_view attr);

// Returns the forms of the node's op, best first.
std::vector<OlderForm> OlderFormsOf(const Node& node, const GraphFacts& facts);

// Returns whether the node computes the same values without the attr, because the attr has its
// default value or is only a hint.
bool IsRedundantAttr(const Node& node, const Attr& attr, const GraphFacts& facts);

}  // namespace graphdef
