// Reads the `ret` and `control_ret` entries of a function.
#pragma once

#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/text/span.h"

namespace graphdef {

// One `ret` or `control_ret` entry. Each span covers a string literal. If the entry has no key or
// no value, that span covers the word `ret` or `control_ret` instead.
struct Return {
  const Block* block = nullptr;
  bool is_control = false;
  bool superseded = false;  // a later entry has the same key, so protobuf ignores this entry
  std::string key;
  std::string value;
  Span key_span;
  Span value_span;
};

// Returns the entries in file order.
std::vector<Return> ReturnsOf(const Function& function);

}  // namespace graphdef
