// A function with values for its attrs.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// Good until the next edit.
class Instantiation {
 public:
  // The values in `bindings` must outlive this. `use_defaults` lets the signature's defaults bind
  // its arguments' attrs, as a call by op name does; placeholders always fall back on them.
  Instantiation(const Function& function, std::vector<Attr> bindings, bool use_defaults = true);

  const Function& function() const { return *function_; }
  std::span<const Attr> bindings() const { return bindings_; }  // sorted by name
  const Ports& arguments() const { return arguments_; }
  const Ports& results() const { return results_; }

  // The type of a body node with its placeholders replaced. Unbound ones stay.
  const NodeType& TypeOf(const Node& node) const;
  AttrValue Substitute(const AttrValue& value) const;

 private:
  const Function* function_;
  std::vector<Attr> bindings_;
  Ports arguments_;
  Ports results_;
  mutable Arena arena_;
  mutable std::unordered_map<const NodeType*, const NodeType*> types_;
};

inline const NodeType& TypeOf(const Node& node, const Instantiation* instantiation) {
  return instantiation != nullptr ? instantiation->TypeOf(node) : *node.type;
}

// Whether any argument's type or count, or any attr in the body, depends on the caller.
bool IsGeneric(const Function& function);

}  // namespace graphdef
