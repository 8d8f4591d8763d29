// The structure of a file: scopes of nodes, functions, graphs and meta graphs. Fields other than
// nodes are kept as blocks (see Model::FieldsOf) and are parsed on demand.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/node.h"
#include "core/support/arena.h"
#include "core/support/intern_table.h"

namespace graphdef {

class Model;
struct Container;
struct Graph;

// The nodes of one graph or of one function body.
struct Scope {
  const Model* model = nullptr;
  const Container* container = nullptr;
  Graph* graph = nullptr;
  Function* function = nullptr;    // Null unless this scope is a function body.
  std::vector<const Node*> nodes;  // In file order, including nodes with duplicate names.
  InternTable<Symbol> symbols;
  // For each name that several nodes define, all of those nodes.
  std::unordered_map<const Symbol*, std::vector<Node*>> duplicates;
  // Bumped when this scope's names or edges change, respectively. Values are unique across scopes.
  uint64_t names_version = 0;
  uint64_t edges_version = 0;

  const Symbol* FindSymbol(std::string_view name) const;
  const Node* FindNode(std::string_view name) const;
};

struct Function {
  Scope scope;
  OpDef signature;
  const Block* signature_block = nullptr;  // Null if the function has no `signature`.
  bool signature_damaged = false;
  // The signature's inputs and outputs without any attr bindings. Types and list lengths that
  // depend on an attr are unknown.
  Ports arguments;
  Ports results;
  std::unique_ptr<Arena> signature_arena;

  std::string_view name() const { return signature.name; }
};

struct MetaGraph;

// A GraphDef. A file that holds only a function or a library also gets a Graph, with no nodes.
struct Graph {
  Scope scope;
  MetaGraph* meta_graph = nullptr;
  std::vector<const Container*> libraries;
  std::vector<const Function*> functions;  // In file order, including duplicate names.
  // If several functions have the same name, this maps it to the first.
  std::unordered_map<std::string_view, const Function*> functions_by_name;
  const Block* versions_block = nullptr;
  int32_t producer = 0;

  const Function* FindFunction(std::string_view name) const;
};

struct MetaGraph {
  const Container* container = nullptr;
  const Graph* graph = nullptr;             // Null if there is no `graph_def`.
  const Container* object_graph = nullptr;  // Null if there is no `object_graph_def`.
  std::unordered_map<std::string_view, OpDef> declared_ops;  // The ops in `stripped_op_list`.
  std::unique_ptr<Arena> declared_ops_arena;
  std::set<std::string> tags;
};

}  // namespace graphdef
