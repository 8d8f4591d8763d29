// Finds the state that must be filled before a graph can run, and the nodes that fill and read it.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef {

enum class ResourceKind : uint8_t { kVariable, kTable, kIterator, kQueue };

std::string_view NounOf(ResourceKind kind);  // Returns, for example, "variable".

// A variable, static lookup table, iterator or queue of the top-level graph. Its users are
// top-level nodes too: a call stands for all that its function does with the handle.
struct Resource {
  ResourceKind kind = ResourceKind::kVariable;
  std::vector<const Node*> handles;  // Several nodes may name one resource by `shared_name`.
  std::vector<const Node*> readers;  // These fail, or wait for ever, if it has not been filled.
  std::vector<const Node*> fillers;
  std::vector<const Node*> unknown_users;  // What these do with the handle cannot be told.
  bool is_named_in_function = false;       // A function body makes its own handle to it.
};

std::vector<Resource> ResourcesOf(const Graph& graph, const Interrupt& interrupt = {});

// A node to run before the outputs, such as `init`, `init_all_tables` or the restore op.
struct GraphInitializer {
  const Node* node = nullptr;
  std::map<ResourceKind, int64_t> fills;  // How many of the resources that the outputs read.
  bool is_restore_op = false;
  bool is_run_by_loader = false;
};

// Returns, in file order, the last node of each group that fills what the outputs read.
std::vector<GraphInitializer> InitializersOf(const Graph& graph);

}  // namespace graphdef
