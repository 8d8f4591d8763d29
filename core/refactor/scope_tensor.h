// One tensor of a graph or of a function body, and the ways to write its name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/edges.h"

namespace graphdef::refactor {

struct ScopeTensor {
  const Node* node = nullptr;  // null for an argument of the function
  int64_t port = 0;            // the index of the output or argument, with lists flattened

  auto operator<=>(const ScopeTensor&) const = default;
};

// Looks up a name that the user typed: `node` or `node:1`, and in a function body also
// `node:output:0`, `argument` or `list:1`. Throws InputError unless it names one tensor.
ScopeTensor TensorNamed(const Scope& scope, std::string_view name);

// Returns the tensors that a data input or a `ret` stands for, or none if that is not known.
std::vector<ScopeTensor> TensorsOf(const Source& source);

// Returns the string by which an input in `scope` names `tensor`.
std::string SpellTensor(const Scope& scope, ScopeTensor tensor);

DataType TypeOfTensor(const Scope& scope, ScopeTensor tensor);

// Returns `wanted`, with a number appended if a node or argument of `scope` has that name.
std::string UnusedName(const Scope& scope, std::string_view wanted);

}  // namespace graphdef::refactor
