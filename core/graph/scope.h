// The parts that a file is made of: scopes of nodes, functions, graphs and meta graphs.
//
// Fields other than nodes are kept as blocks (see Model::FieldsOf) and parsed when needed.
#pragma once

#include <cstdint>
#include <memory>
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
  Function* function = nullptr;    // null for a graph's own nodes
  std::vector<const Node*> nodes;  // in file order, duplicates included
  InternTable<Symbol> symbols;
  // Every node of each name that more than one has.
  std::unordered_map<const Symbol*, std::vector<Node*>> duplicates;
  // Each changes when what it names does, and is never the same for two scopes.
  uint64_t names_version = 0;
  uint64_t edges_version = 0;

  const Symbol* FindSymbol(std::string_view name) const;
  const Node* FindNode(std::string_view name) const;
};

struct Function {
  Scope scope;
  OpDef signature;
  const Block* signature_block = nullptr;  // null without a `signature`
  bool signature_damaged = false;
  // The signature expanded without a caller: what depends on an attr is unknown.
  Ports arguments;
  Ports results;
  std::unique_ptr<Arena> signature_arena;

  std::string_view name() const { return signature.name; }
};

struct MetaGraph;

// A GraphDef. A file that holds only functions has one too, without nodes.
struct Graph {
  Scope scope;
  MetaGraph* meta_graph = nullptr;
  std::vector<const Container*> libraries;
  std::vector<const Function*> functions;  // in file order, duplicates included
  std::unordered_map<std::string_view, const Function*> functions_by_name;  // the first of each
  const Block* versions_block = nullptr;
  int32_t producer = 0;

  const Function* FindFunction(std::string_view name) const;
};

struct MetaGraph {
  const Container* container = nullptr;
  const Graph* graph = nullptr;                              // null without a `graph_def`
  const Container* object_graph = nullptr;                   // likewise
  std::unordered_map<std::string_view, OpDef> declared_ops;  // its `stripped_op_list`
  std::unique_ptr<Arena> declared_ops_arena;
};

}  // namespace graphdef
