// Describes a function's inputs, outputs and attrs, like Grappler's GrapplerFunctionItem.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/calls.h"
#include "core/graph/instantiation.h"

namespace graphdef {

// The strings hold raw bytes from the file, so they must be escaped before they are printed.
struct FunctionItem {
  struct Argument {
    std::string name;
    std::string declared;            // `DT_FLOAT`, `T` or `N * T`
    std::vector<std::string> types;  // the dtype of each tensor; empty if unknown or too many
    bool has_too_many_types = false;
  };
  struct Parameter {
    std::string name;
    std::string type;   // empty if the signature does not declare it
    std::string value;  // empty if neither the caller nor a default gives one
  };
  struct Pair {
    std::string key;
    std::string value;
  };

  std::string name;
  std::string description;
  std::vector<Argument> inputs;
  std::vector<Argument> outputs;
  std::vector<Pair> control_outputs;  // each control output's name and node, sorted by name
  std::vector<Parameter> attrs;
  std::vector<Pair> function_attrs;  // such as `_noinline`
  size_t node_count = 0;
  bool is_stateful = false;
  bool has_parametrized_type = false;
  bool has_parametrized_body = false;
};

FunctionItem MakeFunctionItem(const Instantiation& instantiation);

// Formats `item` as lines of plain text, with unprintable characters escaped.
std::string ToString(const FunctionItem& item);
std::string DescribeFunction(const Function& function);
// Describes the called function with the types that it has at this call. Returns an empty string if
// the function is not in the library.
std::string DescribeCall(const Call& call);

}  // namespace graphdef
