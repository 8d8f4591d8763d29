// A function together with the attr values that a caller binds.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/graph/scope.h"

namespace graphdef {

// Returns the value of the attr `name` in `bindings`, or else the attr's default, or else null.
const AttrValue* BoundValue(const Function& function, std::span<const Attr> bindings,
                            std::string_view name);

// An Instantiation is valid until the next edit of the document.
class Instantiation {
 public:
  // The values in `bindings` must outlive this object. If `use_defaults` is true, unbound attrs of
  // arguments and results take the signature's defaults, as in a call by op name. Placeholders in
  // the body always fall back on the defaults.
  Instantiation(const Function& function, std::vector<Attr> bindings, bool use_defaults = true);

  const Function& function() const { return *function_; }
  std::span<const Attr> bindings() const { return bindings_; }  // Sorted by name.
  const Ports& arguments() const { return arguments_; }
  const Ports& results() const { return results_; }

  // Returns the type of a node in the body, with attr placeholders replaced by their values.
  // Unbound placeholders are left unchanged.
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

// Returns whether the type or length of any argument, or any attr in the body, depends on attrs
// that the caller binds.
bool IsGeneric(const Function& function);

}  // namespace graphdef
