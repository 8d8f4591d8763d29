// Works out the value of an attr that a node lacks, as TensorFlow's Python API would have.
#pragma once

#include <optional>
#include <string>

#include "core/rules/context.h"

namespace graphdef::rules {

struct InferredAttr {
  std::string value;  // The text inside `value { ... }`.
  // True if the op accepts the node's inputs with this value and with no other.
  bool is_certain = false;
};

// Infers a dtype, a list of dtypes or a list length from the node's inputs, or a constant's dtype
// from its tensor. Returns nullopt if they say nothing about `attr`. An input whose own node lacks
// its type attr is inferred too, so a whole chain of such nodes is fixed at once.
std::optional<InferredAttr> InferAttr(const Node& node, const AttrDef& attr, RuleContext& context);

}  // namespace graphdef::rules
