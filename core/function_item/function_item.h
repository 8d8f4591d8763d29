// What a function takes and returns, as Grappler's GrapplerFunctionItem has it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/calls.h"
#include "core/graph/instantiation.h"

namespace graphdef {

// All strings are the file's own bytes.
struct FunctionItem {
  struct Argument {
    std::string name;
    std::string declared;            // `DT_FLOAT`, `T` or `N * T`
    std::vector<std::string> types;  // one a tensor; empty if unknown or very many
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
  std::vector<Pair> control_outputs;  // with their nodes, sorted by key
  std::vector<Parameter> attrs;
  std::vector<Pair> function_attrs;  // such as `_noinline`
  size_t node_count = 0;
  bool is_stateful = false;
  bool has_parametrized_type = false;
  bool has_parametrized_body = false;
};

FunctionItem MakeFunctionItem(const Instantiation& instantiation);

// Printable lines of plain text.
std::string ToString(const FunctionItem& item);
std::string DescribeFunction(const Function& function);
// The callee with the types that it has at this call; empty if the library lacks it.
std::string DescribeCall(const Call& call);

}  // namespace graphdef
