// What an operand that spells out sizes, such as the shape of a Reshape, must become when the
// shapes of the node's other inputs change.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "core/shapes/op_context.h"

namespace graphdef::refactor::resize {

using shapes::Dims;
using shapes::Ints;
using shapes::Values;

// Where an op takes its sizes, and how it can be told that one of them varies.
struct SizeInput {
  size_t input = 0;
  size_t source = 0;                // the input whose shape the sizes follow
  std::optional<int64_t> wildcard;  // a value that fits every size
  bool has_one_wildcard = false;    // only one element may be the wildcard
};

// Returns nullopt for an op that has no such operand.
std::optional<SizeInput> SizeInputOf(const NodeType& type);

class SizeRules {
 public:
  // `before` and `after` are the node's inputs, and the old sizes must be known. An element of the
  // result is kUnknownElement if the shapes do not determine it. A size that cannot be carried
  // keeps its value, so that the node fails.
  Ints Carry(const NodeType& type, const Values& before, const Values& after);

 private:
  // A changed axis that a Reshape merged with others.
  struct MergedAxis {
    int64_t size = 1;
    int64_t new_size = 1;
    int64_t outer = 1;  // the product of the sizes before it
  };

  Ints CarryReshape(const Dims& before, const Dims& after, Ints sizes);

  // Remembers where the changed axes lie in a merged one, so that a later Reshape that splits it
  // again changes the right size. The key is the merged size before and after the change.
  std::map<std::pair<int64_t, int64_t>, std::vector<MergedAxis>> merged_;
};

}  // namespace graphdef::refactor::resize
